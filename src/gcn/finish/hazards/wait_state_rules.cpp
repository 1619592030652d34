#include "gcn/finish/hazards/wait_state_rules.h"

#include <algorithm>

#include "gcn/finish/hazards/matrix_wait_states.h"
#include "isa/chip_quirks.h"
#include "isa/immediates.h"

namespace swell {
namespace {
using Cause = Hazard::Cause;

bool isDpp(const Inst& inst) { return inst.encoding == Encoding::Dpp16; }
bool readsOneLane(const Inst& inst) { return inst.is(Op::VReadlaneB32) || inst.is(Op::VReadfirstlaneB32); }
bool selectsLane(const Inst& inst) { return inst.is(Op::VReadlaneB32) || inst.is(Op::VWritelaneB32); }
bool isMemoryOrExport(const OpInfo& row) { return row.unit >= Unit::Lds; }
bool isDoubleMatrix(const OpInfo& row) { return row.results[0].type == OperandType::F64; }
bool swapsLanes(const Inst& inst) { return inst.is(Op::VPermlane16SwapB32) || inst.is(Op::VPermlane32SwapB32); }
/// With separate accumulator registers, the matrix unit also does the moves into them.
bool feedsMatrixUnit(const Inst& inst, const OpInfo& row, const Target& target) {
  return row.format == Format::Mfma || (target.hasSeparateAgprs() && inst.is(Op::VAccvgprWriteB32));
}
unsigned addendOfMatrix(const OpInfo& row) { return row.has(Trait::Sparse) ? 3 : 2; }

bool touches(std::span<const Operand> operands, const Hazard& hazard) {
  return std::any_of(operands.begin(), operands.end(),
                     [&](const Operand& operand) { return operand.overlaps(hazard.reg, hazard.dwords); });
}
bool reads(const Inst& inst, const Hazard& hazard) { return touches(inst.sources(), hazard); }
bool writes(const Inst& inst, const Hazard& hazard) { return touches(inst.results(), hazard); }

/// A DPP instruction keeps the old value in the lanes that it does not write, so it reads its result too.
unsigned beforeDpp(const Inst& inst, const Hazard& hazard) {
  return isDpp(inst) && touches(inst.operands(), hazard) ? 2 : 0;
}

uint8_t hardwareRegisterOf(const Inst& inst) {
  return HwregField::unpack(static_cast<uint16_t>(inst.source(inst.is(Op::SGetregB32) ? 0 : 1).bits)).id;
}
bool setsHardwareRegister(const Inst& inst) { return inst.is(Op::SSetregB32) || inst.is(Op::SSetregImm32B32); }

/// Whether the result is moved within its register. The bit that asks for that is op_sel_hi[0] in a packed instruction.
bool writesPartOfVgpr(const Inst& inst, const OpInfo& row) {
  if (inst.encoding == Encoding::Sdwa) return inst.mods.sdwa.result != SdwaSelect::Dword;
  if (row.has(Trait::Mix | Trait::Scaled) && row.has(Trait::TiedResult)) return true;
  if (row.has(Trait::Packed | Trait::Mix)) return inst.source(0).mods & OperandMod::HighFromHigh;
  if (inst.is(Op::VCvtSrFp8F32) || inst.is(Op::VCvtSrBf8F32))
    return inst.mods.control || ((inst.result().mods | inst.source(2).mods) & OperandMod::High);
  return inst.result().mods & OperandMod::High;
}

unsigned betweenMatrices(const Hazard& hazard, const MatrixWaitStates& waits, const Inst& inst, const OpInfo& row) {
  unsigned needed = 0;
  for (unsigned at = 0; at < inst.sourceCount; ++at) {
    const Operand& source = inst.source(at);
    if (!source.overlaps(hazard.reg, hazard.dwords)) continue;
    const bool isSameTuple = source.reg == hazard.reg && source.dwords == hazard.dwords;
    needed = std::max(needed, at == addendOfMatrix(row) ? waits.beforeAccumulating(inst.op()) : waits.beforeFactor);
    // Across an edge llc may not trust the tuples to be the same. The unit is busy for about that long anyway.
    if (!isSameTuple || hazard.crossedEdge) needed = std::max(needed, waits.beforeAccumulatingPartly(inst.op()));
  }
  return needed;
}

unsigned afterMatrix(const Hazard& hazard, const Inst& inst, const OpInfo& row, const Target& target) {
  const MatrixWaitStates waits(hazard.op, hazard.passes, target);
  if (row.format == Format::Mfma) return betweenMatrices(hazard, waits, inst, row);
  unsigned needed = writes(inst, hazard) ? waits.beforeOverwrite : 0;
  if (reads(inst, hazard)) needed = std::max(needed, isMemoryOrExport(row) ? waits.beforeMemoryRead : waits.beforeRead);
  const bool sharesDoubleUnit = isDoubleMatrix(info(hazard.op)) && (inst.is(Op::VFmaF64) || inst.is(Op::VFmacF64));
  return std::max(needed, sharesDoubleUnit ? 2U : 0U);
}

unsigned afterAccumulatorWrite(const Hazard& hazard, const Inst& inst, const OpInfo& row) {
  if (!touches(inst.operands().subspan(inst.is(Op::VAccvgprWriteB32) ? 0 : inst.resultCount), hazard)) return 0;
  return row.format == Format::Mfma && !touches(inst.sources().first(2), hazard) ? 1 : 3;
}

unsigned afterDotProduct(const Hazard& hazard, const Inst& inst, const OpInfo& row) {
  if (row.format == Format::Mfma) return reads(inst, hazard) ? 3 : 0;
  if (!inst.is(hazard.op)) return touches(inst.operands(), hazard) ? 3 : 0;
  return touches(inst.sources().first(2), hazard) ? 3 : 0;
}

unsigned afterSgprWrite(const Hazard& hazard, const Inst& inst, const OpInfo& row, const Target& target) {
  const bool isExec = hazard.reg == Reg::Exec || hazard.reg == Reg::ExecHi;
  if (row.unit == Unit::VectorMemory) return isExec || reads(inst, hazard) ? 5 : 0;
  if (!row.isVectorAlu()) return 0;
  const bool isVcc = hazard.reg == Reg::Vcc || hazard.reg == Reg::VccHi;
  if (isExec && isDpp(inst)) return 5;
  if ((isExec || isVcc) && reads(inst, {.dwords = 1, .reg = isExec ? Reg::Execz : Reg::Vccz})) return 5;
  if (isVcc && row.has(Trait::ReadsVcc)) return 4;
  if (selectsLane(inst) && inst.source(1).overlaps(hazard.reg, hazard.dwords)) return 4;
  if (isExec && feedsMatrixUnit(inst, row, target)) return 4;
  if (!target.overlapsVectorWork) return 0;
  if (isExec && (readsOneLane(inst) || selectsLane(inst) || swapsLanes(inst))) return 4;
  return reads(inst, hazard) ? 2 : 0;
}

unsigned afterVgprWrite(const Hazard& hazard, const Inst& inst, const OpInfo& row, const Target& target) {
  if (feedsMatrixUnit(inst, row, target) || swapsLanes(inst)) return reads(inst, hazard) ? 2 : 0;
  if (readsOneLane(inst)) return target.overlapsVectorWork && reads(inst, hazard) ? 1 : 0;
  return beforeDpp(inst, hazard);
}

bool readsM0Early(const Inst& inst, const OpInfo& row, const Target& target) {
  if (inst.mods.gds || row.has(Trait::Gws)) return true;
  if (inst.is(Op::SSendmsg) || inst.is(Op::SSendmsghalt) || inst.is(Op::STtracedata)) return true;
  if (!target.hasM0AddressHazard) return false;
  if (row.unit == Unit::Lds) return inst.is(Op::DsReadAddtidB32) || inst.is(Op::DsWriteAddtidB32);
  return inst.mods.lds || row.has(Trait::LoadsToLds) || (row.isScalarAlu() && row.has(Trait::IndexedByM0));
}

/// The data of a store of more than two dwords is read late.
const Operand* lateStoreData(const Inst& inst, const OpInfo& row) {
  if (!row.has(Trait::Stores) || inst.mods.lds || row.has(Trait::LoadsToLds)) return nullptr;
  if (!row.isFlatFamily() && !row.isBuffer()) return nullptr;
  const Operand& data = inst.source(row.isBuffer() ? 3 : 2);
  return data.isReg() && data.dwords > 2 ? &data : nullptr;
}

/// A scalar offset delays the whole store by a cycle.
unsigned waitStatesAfterWideStore(const Inst& inst, const OpInfo& row, const Target& target) {
  if (row.isBuffer() && inst.source(2).isReg()) return target.hasWideStoreHazard ? 1 : 0;
  return target.overlapsVectorWork ? 2 : 1;
}

void add(Hazards& hazards, Cause cause, const Operand& registers, unsigned lifetime, Op op = Op::None) {
  hazards.push_back({cause, registers.dwords, registers.reg, op, static_cast<uint8_t>(lifetime)});
}

void addMatrixHazards(const Inst& inst, const OpInfo& row, const Target& target, Hazards& hazards) {
  const unsigned passes = matrixPasses(inst.op(), inst.mods.matrix, target);
  const MatrixWaitStates waits(inst.op(), passes, target);
  add(hazards, Cause::WroteMatrix, inst.result(), waits.longest(), inst.op());
  hazards.back().passes = static_cast<uint8_t>(passes);
  const Operand& addend = inst.source(addendOfMatrix(row));
  if (waits.beforeOverwritingAddend && addend.isReg() && addend.reg != inst.result().reg)
    add(hazards, Cause::ReadMatrixAddend, addend, waits.beforeOverwritingAddend, inst.op());
}

/// Whether the instruction, between a vector result and a memory access, makes the hardware think the result is there.
bool hidesVgprWrites(const Inst& inst, const OpInfo& row, const Target& target) {
  if (target.hasSeparateAgprs()) return inst.is(Op::VAccvgprReadB32) || inst.is(Op::VAccvgprWriteB32);
  return target.hasDoubleMatrixMemoryBug && row.format == Format::Mfma && isDoubleMatrix(row);
}

void addVectorAluHazards(const Inst& inst, const OpInfo& row, const Target& target, Hazards& hazards) {
  if (hidesVgprWrites(inst, row, target))
    for (size_t at = hazards.size(); at-- > 0;)
      if (const Hazard write = hazards[at]; write.cause == Cause::WroteVgpr)
        add(hazards, Cause::HidVgprWrite, Operand::ofReg(write.reg, write.dwords), 1);
  if (row.format == Format::Mfma) return addMatrixHazards(inst, row, target, hazards);
  if (row.has(Trait::WritesExec)) add(hazards, Cause::WroteSgpr, Operand::ofReg(Reg::Exec, 2), 5);
  for (const Operand& result : inst.results()) {
    if (!result.isReg()) continue;
    if (isScalar(result.reg)) {
      add(hazards, Cause::WroteSgpr, result, 5);
    } else if (target.hasSeparateAgprs() && isAgpr(result.reg)) {
      add(hazards, Cause::WroteAccumulator, result, 3);
    } else {
      add(hazards, Cause::WroteVgpr, result, 2);
      if (target.hasSeparateAgprs() && inst.is(Op::VAccvgprReadB32)) add(hazards, Cause::HidVgprWrite, result, 2);
      if (target.hasUnifiedVgprs && row.has(Trait::Dot)) add(hazards, Cause::WroteDotProduct, result, 3, inst.op());
      if (!target.overlapsVectorWork) continue;
      if (row.has(Trait::Transcendental)) add(hazards, Cause::WroteTranscendental, result, 1);
      if (writesPartOfVgpr(inst, row)) add(hazards, Cause::WrotePartOfVgpr, result, 1);
    }
  }
}

/// Inline assembly may have written its results in any way but by a matrix instruction, whose waits are its author's.
void addAssemblyHazards(const Inst& inst, const Target& target, Hazards& hazards) {
  for (const Operand& result : inst.results()) {
    if (!result.isReg() || result.isReg(Reg::Scc)) continue;
    add(hazards, isScalar(result.reg) ? Cause::WroteSgpr : Cause::WroteVgpr, result, isScalar(result.reg) ? 5 : 2);
    if (result.isReg(Reg::M0)) add(hazards, Cause::WroteM0, result, 1);
    if (!isScalar(result.reg) && target.overlapsVectorWork) add(hazards, Cause::WrotePartOfVgpr, result, 1);
  }
}
}  // namespace

void addHazards(const Inst& inst, const Target& target, Hazards& hazards) {
  if (!inst.isHardware()) return addAssemblyHazards(inst, target, hazards);
  const OpInfo& row = info(inst.op());
  if (row.isVectorAlu()) return addVectorAluHazards(inst, row, target, hazards);
  if (isMemoryOrExport(row)) {
    if (inst.resultCount && inst.result().isReg()) add(hazards, Cause::LoadedVgpr, inst.result(), 2);
    if (const Operand* const data = lateStoreData(inst, row))
      add(hazards, Cause::ReadWideStoreData, *data, waitStatesAfterWideStore(inst, row, target));
  } else if (setsHardwareRegister(inst)) {
    add(hazards, Cause::SetHardwareRegister, Operand::ofReg(Reg(hardwareRegisterOf(inst))), 2);
  } else if (row.has(Trait::WritesM0) || (inst.resultCount && inst.result().isReg(Reg::M0))) {
    add(hazards, Cause::WroteM0, Operand::ofReg(Reg::M0), 1);
  }
}

unsigned waitStatesNeeded(const Hazard& hazard, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  switch (hazard.cause) {
    case Cause::LoadedVgpr: return beforeDpp(inst, hazard);
    case Cause::WroteVgpr: return afterVgprWrite(hazard, inst, row, target);
    case Cause::WroteTranscendental:
      return row.isVectorAlu() && !row.has(Trait::Transcendental) && reads(inst, hazard) ? 1 : 0;
    case Cause::WrotePartOfVgpr: return row.isVectorAlu() && touches(inst.operands(), hazard) ? 1 : 0;
    case Cause::WroteDotProduct: return afterDotProduct(hazard, inst, row);
    case Cause::WroteSgpr: return afterSgprWrite(hazard, inst, row, target);
    case Cause::WroteMatrix: return afterMatrix(hazard, inst, row, target);
    case Cause::WroteAccumulator: return afterAccumulatorWrite(hazard, inst, row);
    case Cause::HidVgprWrite: return isMemoryOrExport(row) && reads(inst, hazard) ? hazard.lifetime : 0;
    case Cause::ReadMatrixAddend: return row.format != Format::Mfma && writes(inst, hazard) ? hazard.lifetime : 0;
    case Cause::ReadWideStoreData:
      if (!writes(inst, hazard)) return 0;
      return row.isVectorAlu() ? hazard.lifetime : 0;
    case Cause::WroteM0: return readsM0Early(inst, row, target) ? 1 : 0;
    case Cause::SetHardwareRegister:
      if (!inst.is(Op::SGetregB32) && !setsHardwareRegister(inst)) return 0;
      return hardwareRegisterOf(inst) == number(hazard.reg) ? 2 : 0;
  }
  return 0;
}
}  // namespace swell
