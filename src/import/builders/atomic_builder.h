#pragma once

#include "import/builders/memory_builder.h"

namespace swell {
/// The operations of `atomicrmw`: those of AtomicOp, then those that no hardware has.
enum class Update : uint8_t {
  Xchg,
  Add,
  Sub,
  And,
  Or,
  Xor,
  SMax,
  SMin,
  UMax,
  UMin,
  Inc,
  Dec,
  FAdd,
  FMax,
  FMin,
  Nand,
  FSub,
  FMaximum,
  FMinimum,
  SubIfEnough,
  SubSaturating
};

constexpr bool isFloatUpdate(Update update) {
  using enum Update;
  return update == FAdd || update == FSub || update == FMax || update == FMin || update == FMaximum ||
         update == FMinimum;
}
/// Whether it is an AtomicOp too.
constexpr bool existsInHardware(Update update) {
  using enum Update;
  return update != Nand && update != FSub && update != FMaximum && update != FMinimum && update != SubIfEnough &&
         update != SubSaturating;
}

struct AtomicUpdate {
  Update update = Update::Xchg;
  Type type = Type::I32;
  bool isCoarseGrained = false;  ///< the memory is known not to be fine-grained
  bool isOnDevice = false;       ///< nor to lie across the bus
  bool mayFlush = false;         ///< denormals need not be kept
  bool isResultUsed = true;
};

/// Returns the old value. Where the hardware has no such atomic for this memory, a compare-and-swap loop stands in.
Operand updateAtomically(FlowBuilder& b, const AccessedPlace& address, const AtomicUpdate& update, Operand value);
/// Returns the old value. `type` is I8 to I64.
Operand compareAndSwap(FlowBuilder& b, const AccessedPlace& address, Type type, Operand expected, Operand desired);
/// The instruction for an update of a buffer, or Op::None.
Op bufferAtomicOp(Update update, Type type);
}  // namespace swell
