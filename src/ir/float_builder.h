#pragma once

#include "ir/generic_builder.h"

namespace swell {
/// Operations of one floating-point type.
struct FloatBuilder {
  GenericBuilder& b;
  Type type;
  uint32_t flags = 0;

  Operand number(double value) const { return floatConstant(type, value); }
  Operand apply(Generic opcode, Operand x) const { return b.emit(opcode, type, {x}); }
  Operand apply(Generic opcode, Operand x, Operand y) const { return b.emit(opcode, type, {x, y}, flags); }
  Operand negate(Operand x) const { return apply(Generic::FNeg, x); }
  Operand abs(Operand x) const { return apply(Generic::FAbs, x); }
  Operand add(Operand x, Operand y) const { return apply(Generic::FAdd, x, y); }
  Operand sub(Operand x, Operand y) const { return apply(Generic::FSub, x, y); }
  Operand mul(Operand x, Operand y) const { return apply(Generic::FMul, x, y); }
  Operand mul(Operand x, double y) const { return y == 1 ? x : mul(x, number(y)); }
  Operand fma(Operand x, Operand y, Operand z) const { return b.emit(Generic::Fma, type, {x, y, z}, flags); }
  Operand compare(FloatPredicate predicate, Operand x, double y) const {
    return b.compare(predicate, type, x, number(y));
  }
  Operand choose(Operand condition, double ifTrue, double ifFalse) const {
    return b.select(condition, number(ifTrue), number(ifFalse));
  }
  /// `x` times two to the `exponent` where `condition` holds, and else `x`.
  Operand scaleIf(Operand condition, Operand x, int exponent) const {
    return apply(Generic::Ldexp, x, b.select(condition, Operand::c32(uint32_t(exponent)), Operand::c32(0)));
  }
  Operand from(Type other, Operand x) const { return other == type ? x : b.convert(Generic::FConvert, type, other, x); }
};
}  // namespace swell
