#pragma once

#include "ir/function.h"
#include "ir/pseudo.h"

namespace swell {
/// What a hardware instruction or a pseudo does besides writing its results. Generic instructions have
/// ir/generic_traits.h instead.
struct Effect {
  enum : uint16_t {
    Loads = 1 << 0,
    Stores = 1 << 1,
    /// Stays, in order with others of its kind and with memory accesses. A volatile or ordered access has it too.
    SideEffects = 1 << 2,
    Terminator = 1 << 3,  ///< only other terminators may follow it in its block
    Branch = 1 << 4,      ///< a terminator with a Block source that the wave may go to
    EndsFlow = 1 << 5,    ///< a terminator that never falls through: a jump, a return, the end of the program
    ReadsExec = 1 << 6,   ///< though no operand says so
    Convergent = 1 << 7,  ///< reads other lanes, or its result tells which lanes are active
    Call = 1 << 8,        ///< may read and write any hardware register
    Meta = 1 << 9,        ///< emits no code
    ReadsMode = 1 << 10,  ///< rounds or flushes as the mode register says
    ScalarAlu = 1 << 11,  ///< scalar arithmetic or a move
    VectorAlu = 1 << 12,
    KillsLanes = 1 << 13,  ///< takes lanes out of exec for good
  };
};

/// Effect bits. Ask once and test the bits where a loop needs several.
uint32_t effectsOf(const Inst& inst);

/// Whether the instruction has any of the Effect bits in `any`.
inline bool hasEffect(const Inst& inst, uint32_t any) { return effectsOf(inst) & any; }
inline bool readsMemory(const Inst& inst) { return effectsOf(inst) & Effect::Loads; }
inline bool writesMemory(const Inst& inst) { return effectsOf(inst) & Effect::Stores; }
inline bool isTerminator(const Inst& inst) { return effectsOf(inst) & Effect::Terminator; }
inline bool isBranch(const Inst& inst) { return effectsOf(inst) & Effect::Branch; }
inline bool endsFlow(const Inst& inst) { return effectsOf(inst) & Effect::EndsFlow; }
inline bool isMeta(const Inst& inst) { return effectsOf(inst) & Effect::Meta; }
inline bool isCall(const Inst& inst) { return effectsOf(inst) & Effect::Call; }

/// Whether a source is one of the `dwords` hardware registers from `reg`. Implied reads of exec do not count.
inline bool readsRegister(const Inst& inst, Reg reg, unsigned dwords = 1) {
  for (const Operand& source : inst.sources())
    if (source.overlaps(reg, dwords)) return true;
  return false;
}
/// Whether a result, Implicit ones included, is one of the `dwords` hardware registers from `reg`. What a call
/// clobbers does not count.
inline bool writesRegister(const Inst& inst, Reg reg, unsigned dwords = 1) {
  for (const Operand& result : inst.results())
    if (result.overlaps(reg, dwords)) return true;
  return false;
}
inline bool writesExec(const Inst& inst) { return writesRegister(inst, Reg::Exec, 2); }

/// Whether the instruction would act differently under another exec mask.
inline bool dependsOnExec(const Function& function, const Inst& inst) {
  if (effectsOf(inst) & Effect::ReadsExec) return true;
  if (inst.is(Pseudo::DebugValue)) return false;
  if (inst.is(Pseudo::Copy) || inst.is(Pseudo::Pack) || inst.is(Pseudo::Phi) || inst.is(Pseudo::ParallelCopy))
    for (const Operand& result : inst.results())
      if (function.isVector(result)) return true;
  return readsRegister(inst, Reg::Exec, 2) || readsRegister(inst, Reg::Execz);
}

/// Whether the instruction may go once no value among its results is used.
inline bool isRemovable(const Inst& inst) {
  if (effectsOf(inst) & (Effect::Stores | Effect::SideEffects | Effect::Terminator | Effect::Call)) return false;
  for (const Operand& result : inst.results())
    if (result.isReg() && !result.has(OperandFlag::Dead)) return false;
  return true;
}

/// The block that a Branch may go to.
inline BlockId branchTarget(const Inst& branch) {
  for (const Operand& source : branch.sources())
    if (source.isBlock()) return source.block();
  return BlockId::None;
}

/// The position of a block's first instruction that is no Phi.
inline size_t endOfPhis(const Block& block) {
  size_t at = 0;
  while (at < block.insts.size() && block.insts[at]->is(Pseudo::Phi)) ++at;
  return at;
}

/// The position of a block's first terminator, or its size if it has none.
size_t firstTerminator(const Block& block);
/// Whether the wave may run off the end of a block of machine code.
bool fallsThrough(const Block& block);
}  // namespace swell
