#include "ir/mir/form.h"

#include "ir/effects.h"
#include "isa/op_info.h"

namespace swell {
namespace {
struct PseudoForm {
  Pseudo pseudo;
  char name[28];
  char slots[10];  ///< "*": every operand is explicit
};
// Names that start with SWELL are not LLVM's.
constexpr PseudoForm kPseudoForms[] = {
    {Pseudo::Phi, "PHI", "*"},
    {Pseudo::Copy, "COPY", "D0"},
    {Pseudo::Pack, "REG_SEQUENCE", "*"},
    {Pseudo::ImplicitDef, "IMPLICIT_DEF", "D"},
    {Pseudo::InlineAsm, "SWELL_INLINE_ASM", "*"},
    {Pseudo::Entry, "SWELL_ENTRY", "*"},
    {Pseudo::ParallelCopy, "SWELL_PARALLEL_COPY", "*"},
    {Pseudo::LaneBranch, "SWELL_LANE_BRANCH", "012"},
    {Pseudo::SiIf, "SI_IF", "D01"},
    {Pseudo::SiElse, "SI_ELSE", "D01"},
    {Pseudo::SiIfBreak, "SI_IF_BREAK", "D01"},
    {Pseudo::SiLoop, "SI_LOOP", "01"},
    {Pseudo::SiEndCf, "SI_END_CF", "0"},
    {Pseudo::SiWaterfallLoop, "SI_WATERFALL_LOOP", "0"},
    {Pseudo::SiIndirectSrc, "SI_INDIRECT_SRC_V", "D012"},
    {Pseudo::SiIndirectDst, "SI_INDIRECT_DST_V", "D0123"},
    {Pseudo::IndirectRead, "V_INDIRECT_REG_READ_", "D01j"},
    {Pseudo::IndirectWrite, "V_INDIRECT_REG_WRITE_", "D012j"},
    {Pseudo::PcRelativeAddress, "SWELL_PC_RELATIVE_ADDRESS", "D0"},
    {Pseudo::Call, "SWELL_CALL", "*"},
    {Pseudo::Return, "SWELL_RETURN", "*"},
    {Pseudo::ReturnToEpilog, "SI_RETURN_TO_EPILOG", "*"},
    {Pseudo::ChainCall, "SI_CS_CHAIN_TC_W", "0zz1L"},
    {Pseudo::ChainCallDynamic, "SI_CS_CHAIN_TC_W", "0zz1234L"},
    {Pseudo::TailCall, "SI_TCRETURN_CHAIN", "0zzL"},
    {Pseudo::Kill, "SI_KILL_I1_", "0z"},
    {Pseudo::Demote, "SI_DEMOTE_I1", "0z"},
    {Pseudo::LiveMask, "SI_LIVE_MASK", "D"},
    {Pseudo::EarlyTerminate, "SI_EARLY_TERMINATE_SCC0", ""},
    {Pseudo::Fence, "SWELL_FENCE", ""},
    {Pseudo::WaveBarrier, "WAVE_BARRIER", ""},
    {Pseudo::SchedBarrier, "SCHED_BARRIER", "0"},
    {Pseudo::SchedGroupBarrier, "SCHED_GROUP_BARRIER", "012"},
    {Pseudo::IglpOpt, "IGLP_OPT", "0"},
    {Pseudo::Unreachable, "SI_MASKED_UNREACHABLE", ""},
    {Pseudo::Bundle, "BUNDLE", ""},
    {Pseudo::DebugValue, "DBG_VALUE", "*"},
    {Pseudo::Opaque, "SWELL_OPAQUE", "*"},
};

void describeIndexedAccess(MirForm& form, const Inst& inst, const Function& function, const Target& target) {
  const unsigned dwords = inst.sourceCount ? inst.source(0).dwords : 0;
  const bool isScalar = inst.sourceCount && !inst.source(0).isUndef() && !function.isVector(inst.source(0));
  const bool usesMode = target.hasGprIndexMode && !isScalar;
  if (isScalar) form.name[0] = 'S';
  if (inst.is(Pseudo::IndirectWrite) && !usesMode) form.slots = "D01j";
  append(form.name, "{}_B32_V{}", usesMode ? "GPR_IDX" : "MOVREL", dwords);
  form.usesM0 = true;
  form.usesExec = !isScalar;
  form.definesM0 = usesMode;
}

void describePseudo(MirForm& form, const Inst& inst, const Function& function, const Target& target) {
  for (const PseudoForm& row : kPseudoForms) {
    if (row.pseudo != inst.pseudo()) continue;
    form.name = row.name;
    form.isVariadic = row.slots[0] == '*';
    if (!form.isVariadic) form.slots = row.slots;
    form.definitions = row.slots[0] == Slot::Result0;
  }
  switch (inst.pseudo()) {
    case Pseudo::SiIndirectSrc:
    case Pseudo::SiIndirectDst:
      append(form.name, "{}", inst.sourceCount ? inst.source(0).dwords : 0);
      form.definesM0 = form.definesExec = form.definesScc = form.usesExec = true;
      break;
    case Pseudo::Kill: form.name += inst.has(InstFlag::Terminator) ? "TERMINATOR" : "PSEUDO"; [[fallthrough]];
    case Pseudo::Demote:
    case Pseudo::SiIf:
    case Pseudo::SiElse:
    case Pseudo::SiLoop:
    case Pseudo::SiEndCf: form.definesExec = form.definesScc = form.usesExec = true; break;
    case Pseudo::SiIfBreak: form.definesScc = true; break;
    case Pseudo::EarlyTerminate: form.usesScc = form.usesExec = true; break;
    case Pseudo::SiWaterfallLoop:
    case Pseudo::LiveMask: form.usesExec = true; break;
    case Pseudo::IndirectRead:
    case Pseudo::IndirectWrite: describeIndexedAccess(form, inst, function, target); break;
    case Pseudo::ChainCall: append(form.name, "{}", target.waveSize); break;
    case Pseudo::ChainCallDynamic: append(form.name, "{}_DVGPR", target.waveSize); break;
    default: break;
  }
}

void describeScalar(MirForm& form, const Inst& inst) {
  const OpInfo& row = info(inst.op());
  if (row.resultCount) form.slots += Slot::Result0;
  form.definitions = row.resultCount;
  for (unsigned at = 0; at < row.sourceCount; ++at) form.slots += char('0' + at);
  switch (inst.op()) {
    case Op::SAddkI32:
    case Op::SMulkI32: form.slots = "D10"; break;
    case Op::SCmovB32:
    case Op::SCmovB64:
    case Op::SCmovkI32: form.slots = "D0"; break;
    case Op::SMovreldB32:
    case Op::SMovreldB64:
      form.slots = "D0";
      form.definitions = 0;
      break;
    case Op::SEndpgm: form.slots = "0"; break;
    case Op::SSendmsg:
    case Op::SSendmsghalt: form.usesExec = true; break;
    case Op::SBarrierSignalIsfirst: form.usesScc = true; [[fallthrough]];
    case Op::SBarrierSignal: form.name += "_IMM"; break;
    default: break;
  }
  if (inst.has(InstFlag::Terminator) && !row.has(Trait::Terminator)) form.name += "_term";
}

void describeExport(MirForm& form, const Inst& inst) {
  if (inst.mods.exp.row) form.name += "_ROW";
  if (inst.mods.exp.done) form.name += "_DONE";
  form.slots = "e0123vql";
}

void describeHardware(MirForm& form, const Inst& inst, const Function& function, const Target& target) {
  const OpInfo& row = info(inst.op());
  form.name = mirName(inst.op());
  form.usesExec = row.has(Trait::ReadsExec);
  form.usesMode = row.has(Trait::ReadsMode | Trait::WritesMode);
  form.usesM0 = readsM0(inst.op(), inst.mods, target) || inst.is(Op::SSetGprIdxOn);
  form.usesVcc = row.has(Trait::ReadsVcc);
  form.usesScc = row.has(Trait::ReadsScc);
  form.definesExec = row.has(Trait::WritesExec);
  form.definesMode = row.has(Trait::WritesMode);
  form.definesM0 = row.has(Trait::WritesM0);
  form.definesScc = row.has(Trait::WritesScc);
  form.endsWithTuple = row.has(Trait::IndexedByM0);
  if (row.format <= Format::Sopp) {
    describeScalar(form, inst);
  } else if (row.isVectorAlu()) {
    describeVectorAlu(form, inst, function, target);
  } else if (row.format == Format::Export) {
    describeExport(form, inst);
  } else {
    describeMemoryAccess(form, inst, function, target);
  }
}
}  // namespace

Pseudo findPseudo(std::string_view name) {
  if (name.starts_with("DBG_")) return Pseudo::DebugValue;
  if (name.starts_with("S_INDIRECT_REG_WRITE_")) return Pseudo::IndirectWrite;
  if (name.starts_with("SI_CS_CHAIN_TC_W") && name.ends_with("_DVGPR")) return Pseudo::ChainCallDynamic;
  for (const PseudoForm& row : kPseudoForms) {
    // These names go on with a size or a variant.
    const std::string_view stem = row.name;
    const bool isStem = stem.ends_with('_') || stem.ends_with("_V") || stem.ends_with("_W");
    if (isStem ? name.starts_with(stem) : name == stem) return row.pseudo;
  }
  return Pseudo::Opaque;
}

unsigned explicitSourceCount(const Inst& inst) {
  unsigned count = 0;
  while (count < inst.sourceCount && !inst.source(count).has(OperandFlag::Implicit)) ++count;
  return count;
}

bool hasExplicitResult(const Inst& inst, unsigned at) {
  return at < inst.resultCount && !inst.result(at).isOff() && !inst.result(at).has(OperandFlag::Implicit);
}

bool isAccumulator(const Function& function, const Operand& operand) {
  return operand.isValue() ? function[operand.value()].bank == Bank::Accumulator
                           : operand.isReg() && isAgpr(operand.reg);
}

MirForm formOf(const Inst& inst, const Function& function, const Target& target) {
  MirForm form;
  if (inst.isHardware()) {
    describeHardware(form, inst, function, target);
  } else {
    describePseudo(form, inst, function, target);
  }
  return form;
}
}  // namespace swell
