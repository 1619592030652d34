#pragma once

#include "import/flow_builder.h"

namespace swell {
/// An integer of any width: a dword up to 32 bits, and else limbs of 64. The bits above its width are arbitrary.
struct AnyInteger {
  unsigned bits = 0;
  SmallVector<Operand, 2> limbs;

  bool isWide() const { return bits > 64; }
  /// Whether the machine has this width, so that no bit is arbitrary.
  bool isNative() const { return bits == 32 || bits == 64; }
};

/// LLVM's integer operations on them. The two sources of an operation have one width.
class IntegerBuilder {
 public:
  explicit IntegerBuilder(FlowBuilder& builder) : b_(builder) {}
  using Number = const AnyInteger&;

  /// `value`, sign-extended.
  static AnyInteger constant(unsigned bits, int64_t value);
  AnyInteger resize(Number x, unsigned bits, bool isSigned = false);
  /// From Add to UMax, the saturating operations and the divisions.
  AnyInteger binary(Generic opcode, Number a, Number b, uint32_t flags = 0);
  AnyInteger shift(Generic opcode, Number x, unsigned amount) { return binary(opcode, x, constant(x.bits, amount)); }
  Operand compare(IntPredicate predicate, Number a, Number b);
  Operand isNegative(Number x) { return compare(IntPredicate::Slt, x, constant(x.bits, 0)); }
  AnyInteger select(Operand condition, Number ifTrue, Number ifFalse);
  AnyInteger negateIf(Operand condition, Number x);
  AnyInteger absolute(Number x);

  /// Whether `result`, which is `a` Add, Sub or Mul `b`, has overflowed.
  Operand overflowed(Generic opcode, bool isSigned, Number a, Number b, Number result);
  AnyInteger saturatingShift(bool isSigned, Number x, Number amount);
  AnyInteger funnelShift(bool toLeft, Number upper, Number lower, Number amount);
  /// LeadingZeros, TrailingZeros or PopCount, as a dword.
  Operand count(Generic opcode, Number x, bool mayBeZero = true);
  AnyInteger reverse(Number x, bool bytesOnly);

  Operand toFloat(Number x, bool isSigned, Type type);
  AnyInteger fromFloat(Operand x, Type type, unsigned bits, bool isSigned);

 private:
  AnyInteger extended(Number x, bool isSigned);
  Operand dwordOf(Number x, unsigned at) { return b_.part(x.limbs[at / 2], at % 2); }
  Operand narrowBinary(Generic opcode, Number a, Number b, uint32_t flags);
  AnyInteger saturate(Generic opcode, Number a, Number b);
  AnyInteger signedLimit(unsigned bits, Operand isLeast);
  AnyInteger addWide(Generic opcode, Number a, Number b);
  AnyInteger multiplyWide(Number a, Number b);
  AnyInteger shiftWide(Generic opcode, Number x, Operand amount);
  AnyInteger divideWide(Generic opcode, Number a, Number b);

  FlowBuilder& b_;
};
}  // namespace swell
