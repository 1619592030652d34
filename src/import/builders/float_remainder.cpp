#include "import/builders/float_remainder.h"

#include <cmath>

namespace swell {
Operand exactRemainder(FlowBuilder& b, Type type, Operand x, Operand y) {
  using enum Generic;
  const Operand magnitude = b.emit(FAbs, type, {x}), divisor = b.emit(FAbs, type, {y});
  const Operand isFinite = b.compare(FloatPredicate::Olt, type, magnitude, floatConstant(type, INFINITY));
  const Operand isDefined = b.bitAnd(isFinite, b.compare(FloatPredicate::Ogt, type, divisor, floatConstant(type, 0)));
  const Operand start = b.select(isDefined, magnitude, floatConstant(type, NAN));
  const Operand mantissa = b.emit(FrexpMantissa, type, {divisor});
  const BlockId guard = b.current;
  b.openIf(b.compare(FloatPredicate::Oge, type, start, divisor));
  const BlockId header = b.beginLoop();
  Inst* const rest = b.phi(start, start);
  // The largest doubling of the divisor that fits is at least half of the rest, so the difference is exact.
  const Operand isTooLarge =
      b.compare(FloatPredicate::Ogt, type, mantissa, b.emit(FrexpMantissa, type, {rest->result()}));
  const Operand exponent = b.emit(FrexpExponent, type, {rest->result()});
  const Operand step =
      b.emit(Ldexp, type, {mantissa, b.sub(exponent, b.select(isTooLarge, Operand::c32(1), Operand::c32(0)))});
  const Operand smaller = rest->source(1) = b.emit(FSub, type, {rest->result(), step});
  b.endLoop(header, b.compare(FloatPredicate::Oge, type, smaller, divisor));
  b.closeIf(guard);
  return b.emit(CopySign, type, {b.phi(start, smaller)->result(), x});
}
}  // namespace swell
