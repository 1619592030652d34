#include "ir/effects.h"

#include "isa/op_info.h"

namespace swell {
namespace {
constexpr uint32_t kBranch = Effect::Terminator | Effect::Branch;
constexpr uint32_t kLeaves = Effect::Terminator | Effect::EndsFlow | Effect::SideEffects;
constexpr uint32_t kMemory = Effect::Loads | Effect::Stores;
constexpr uint32_t kMask = Effect::ReadsExec | Effect::Convergent;

uint32_t effectsOfControl(const OpInfo& row) {
  if (row.has(Trait::Branch)) return row.has(Trait::Conditional) ? kBranch : kBranch | Effect::EndsFlow;
  if (row.has(Trait::Terminator)) return kLeaves;
  if (row.has(Trait::Call)) return Effect::Call | kMemory | kMask | Effect::SideEffects | Effect::ReadsMode;
  return Effect::SideEffects;
}

uint32_t effectsOfHardware(const Inst& inst) {
  const OpInfo& row = info(inst.op());
  uint32_t effects = 0;
  if (row.has(Trait::ReadsExec)) effects |= Effect::ReadsExec;
  if (row.has(Trait::ReadsMode)) effects |= Effect::ReadsMode;
  if (row.has(Trait::SideEffects | Trait::WritesMode | Trait::CacheControl | Trait::Wait))
    effects |= Effect::SideEffects;
  if (row.has(Trait::CrossLane | Trait::WritesExec)) effects |= Effect::Convergent;
  if (row.isVectorAlu()) {
    const bool movesData = inst.encoding >= Encoding::Dpp16 && inst.encoding <= Encoding::LongDpp8;
    if (movesData || row.unit == Unit::Matrix) effects |= Effect::Convergent;
    return effects | Effect::VectorAlu;
  }
  if (row.unit == Unit::Control || row.has(Trait::Terminator | Trait::Call)) return effects | effectsOfControl(row);
  if (row.isScalarAlu()) return effects | Effect::ScalarAlu;
  if (row.has(Trait::Loads)) effects |= Effect::Loads;
  if (row.has(Trait::Stores | Trait::LoadsToLds) || inst.mods.lds) effects |= Effect::Stores;
  if (inst.memory.isVolatile || inst.memory.ordering > Ordering::Unordered || row.unit == Unit::Export)
    effects |= Effect::SideEffects;
  return effects;
}

uint32_t effectsOfInlineAsm(const Inst& inst) {
  uint32_t effects = Effect::ReadsExec | Effect::ReadsMode;
  if (inst.variant & InlineAsmFlag::SideEffects) effects |= Effect::SideEffects;
  if (inst.variant & InlineAsmFlag::ClobbersMemory) effects |= kMemory;
  if (inst.variant & InlineAsmFlag::Convergent) effects |= Effect::Convergent;
  return effects;
}

uint32_t effectsOfPseudo(const Inst& inst) {
  switch (inst.pseudo()) {
    case Pseudo::Phi:
    case Pseudo::Copy:
    case Pseudo::Pack:
    case Pseudo::ParallelCopy:
    case Pseudo::PcRelativeAddress: return 0;
    case Pseudo::ImplicitDef:
    case Pseudo::Bundle:
    case Pseudo::DebugValue: return Effect::Meta;
    case Pseudo::InlineAsm: return effectsOfInlineAsm(inst);
    case Pseudo::Entry:
    case Pseudo::LaneBranch:
    case Pseudo::WaveBarrier:
    case Pseudo::SchedBarrier:
    case Pseudo::SchedGroupBarrier:
    case Pseudo::IglpOpt: return Effect::Meta | Effect::SideEffects;
    case Pseudo::SiIf:
    case Pseudo::SiElse:
    case Pseudo::SiLoop:
    case Pseudo::SiWaterfallLoop: return kBranch | kMask | Effect::SideEffects;
    case Pseudo::SiIfBreak:
    case Pseudo::LiveMask: return kMask;
    case Pseudo::SiEndCf: return kMask | Effect::SideEffects;
    case Pseudo::Kill:
    case Pseudo::Demote: return kMask | Effect::SideEffects | Effect::KillsLanes;
    case Pseudo::EarlyTerminate: return kMask | Effect::SideEffects | (inst.variant ? 0 : uint32_t{Effect::KillsLanes});
    case Pseudo::SiIndirectSrc:
    case Pseudo::SiIndirectDst:
    case Pseudo::IndirectRead:
    case Pseudo::IndirectWrite: return Effect::ReadsExec | Effect::VectorAlu;
    // Until it is lowered, a chain call may have code after it, for the lanes that do not make it.
    case Pseudo::ChainCall:
    case Pseudo::ChainCallDynamic:
    case Pseudo::Call: return Effect::Call | kMemory | kMask | Effect::SideEffects | Effect::ReadsMode;
    case Pseudo::Return:
    case Pseudo::ReturnToEpilog:

    case Pseudo::TailCall: return kLeaves | Effect::ReadsExec;
    case Pseudo::Fence: return kMemory | Effect::SideEffects;
    case Pseudo::Unreachable: return kLeaves | Effect::Meta;
    case Pseudo::Opaque: return inst.variant;
  }
  return 0;
}
}  // namespace

uint32_t effectsOf(const Inst& inst) {
  uint32_t effects = inst.isHardware() ? effectsOfHardware(inst) : effectsOfPseudo(inst);
  if (inst.has(InstFlag::Terminator)) effects |= Effect::Terminator;
  if (inst.has(InstFlag::Pinned)) effects |= Effect::SideEffects;
  return effects;
}

size_t firstTerminator(const Block& block) {
  size_t first = block.insts.size();
  for (size_t at = first; at-- > 0;) {
    if (isTerminator(*block.insts[at])) {
      first = at;
    } else if (!block.insts[at]->is(Pseudo::DebugValue)) {
      break;
    }
  }
  return first;
}

bool fallsThrough(const Block& block) {
  for (size_t at = block.insts.size(); at-- > 0;)
    if (!block.insts[at]->is(Pseudo::DebugValue)) return !endsFlow(*block.insts[at]);
  return true;
}
}  // namespace swell
