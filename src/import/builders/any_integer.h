#pragma once

#include "import/builders/flow_builder.h"

namespace swell {
/// An integer of any width: a dword up to 32 bits, and else limbs of 64. The bits above its width are arbitrary.
struct AnyInteger {
  unsigned bits = 0;
  SmallVector<Operand, 2> limbs;

  bool isWide() const { return bits > 64; }
  /// Whether the machine has this width, so that no bit is arbitrary.
  bool isNative() const { return bits == 32 || bits == 64; }
};

/// What a search for a set bit gives where there is none.
enum class AtZero : uint8_t { Width, Poison };
enum class Reversal : uint8_t { Bits, Bytes };

/// LLVM's integer operations on them. The two sources of an operation have one width.
class IntegerBuilder {
 public:
  explicit IntegerBuilder(FlowBuilder& builder) : b_(builder) {}
  using Number = const AnyInteger&;

  /// `value`, sign-extended.
  static AnyInteger constant(unsigned bits, int64_t value);
  AnyInteger resize(Number x, unsigned bits, Extension extension = Extension::Zero);
  /// From Add to UMax, the saturating operations and the divisions.
  AnyInteger binary(Generic opcode, Number a, Number b, uint32_t flags = 0);
  AnyInteger shift(Generic opcode, Number x, unsigned amount) { return binary(opcode, x, constant(x.bits, amount)); }
  Operand compare(IntPredicate predicate, Number a, Number b);
  Operand isNegative(Number x) { return compare(IntPredicate::Slt, x, constant(x.bits, 0)); }
  AnyInteger select(Operand condition, Number ifTrue, Number ifFalse);
  AnyInteger negateIf(Operand condition, Number x);
  AnyInteger absolute(Number x);

  /// Whether `result`, which is `a` Add, Sub or Mul `b`, has overflowed.
  Operand overflowed(Generic opcode, Extension extension, Number a, Number b, Number result);
  AnyInteger saturatingShift(Extension extension, Number x, Number amount);
  /// `direction` is Shl or LShr.
  AnyInteger funnelShift(Generic direction, Number upper, Number lower, Number amount);
  /// LeadingZeros, TrailingZeros or PopCount, as a dword.
  Operand count(Generic opcode, Number x, AtZero atZero = AtZero::Width);
  AnyInteger reverse(Number x, Reversal reversal);

  Operand toFloat(Number x, Extension extension, Type type);
  AnyInteger fromFloat(Operand x, Type type, unsigned bits, Extension extension);

 private:
  AnyInteger extended(Number x, Extension extension);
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
