#include "ir/effects.h"

namespace swell {
namespace {
constexpr uint32_t kBranch = Effect::Terminator | Effect::Branch;
constexpr uint32_t kLeaves = Effect::Terminator | Effect::EndsFlow | Effect::SideEffects;
constexpr uint32_t kMemory = Effect::Loads | Effect::Stores;
constexpr uint32_t kMask = Effect::ReadsExec | Effect::Convergent;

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
    case Pseudo::SiEndCf:
    case Pseudo::Kill:
    case Pseudo::Demote:
    case Pseudo::EarlyTerminate: return kMask | Effect::SideEffects;
    case Pseudo::SiIndirectSrc:
    case Pseudo::SiIndirectDst:
    case Pseudo::IndirectRead:
    case Pseudo::IndirectWrite: return Effect::ReadsExec | Effect::VectorAlu;
    case Pseudo::Call: return Effect::Call | kMemory | kMask | Effect::SideEffects | Effect::ReadsMode;
    case Pseudo::Return:
    case Pseudo::ReturnToEpilog:
    case Pseudo::ChainCall:
    case Pseudo::ChainCallDynamic:
    case Pseudo::TailCall: return kLeaves | Effect::ReadsExec;
    case Pseudo::Fence: return kMemory | Effect::SideEffects;
    case Pseudo::Unreachable: return kLeaves | Effect::Meta;
    case Pseudo::Opaque: return inst.variant;
  }
  return 0;
}
}  // namespace

uint32_t effectsOf(const Inst& inst) {
  uint32_t effects = inst.isPseudo() ? effectsOfPseudo(inst) : 0;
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
