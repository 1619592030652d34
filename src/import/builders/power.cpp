// |x|^y is 2^(y * log2 |x|). That product can be as large as 150, so a float would leave too few bits for its fraction:
// the close form takes the logarithm and the product in double precision. Zeros and infinities come out right from the
// rough form. What is left is 1 for x = 1 or y = 0, and the sign or the NaN of a negative x.
#include "import/builders/power.h"

#include <cmath>
#include <numbers>

#include "ir/float_builder.h"

namespace swell {
namespace {
using enum Generic;
using enum FloatPredicate;

/// Of a positive, finite double, to about 36 bits: log((1 + s) / (1 - s)) = 2 * (s + s^3 / 3 + s^5 / 5 + ...).
Operand closeLog2(const FloatBuilder& f, Operand x) {
  constexpr int kLastPower = 13;
  GenericBuilder& b = f.b;
  // The mantissa is brought between the roots of a half and of two, where the series falls fastest.
  const Operand raw = f.apply(FrexpMantissa, x), isLow = f.compare(Olt, raw, std::numbers::sqrt2 / 2);
  const Operand mantissa = f.scaleIf(isLow, raw, 1);
  const Operand exponent = b.sub(f.apply(FrexpExponent, x), b.select(isLow, Operand::c32(1), Operand::c32(0)));
  const Operand below = f.sub(mantissa, f.number(1)), above = f.add(mantissa, f.number(1));
  const Operand s = b.emit(FDiv, f.type, {below, above}, InstFlag::Approximate), square = f.mul(s, s);
  const auto coefficient = [&](int power) { return f.number(2 * std::numbers::log2e / power); };
  Operand series = coefficient(kLastPower);
  for (int power = kLastPower - 2; power > 0; power -= 2) series = f.fma(series, square, coefficient(power));
  return f.fma(series, s, b.convert(SIntToFloat, f.type, Type::I32, exponent));
}

Operand closeMagnitude(const FloatBuilder& f, Operand base, Operand y) {
  constexpr double kBeyondAnyFloat = 200;
  const FloatBuilder wide{f.b, Type::F64};
  const Operand logarithm = closeLog2(wide, wide.from(f.type, base));
  Operand product = wide.mul(wide.from(f.type, y), logarithm);
  product = wide.apply(FMax, wide.apply(FMin, product, wide.number(kBeyondAnyFloat)), wide.number(-kBeyondAnyFloat));
  const Operand whole = wide.apply(RoundEven, product);
  const Operand fraction = f.apply(Exp2, f.from(Type::F64, wide.sub(product, whole)));
  return f.apply(Ldexp, fraction, f.b.convert(FloatToSInt, Type::I32, Type::F64, whole));
}

Operand magnitudeOf(const FloatBuilder& f, Operand base, Operand y, PowerAccuracy accuracy) {
  const Operand rough = f.apply(AccurateExp2, f.mul(y, f.apply(AccurateLog2, base)));
  if (accuracy == PowerAccuracy::Rough) return rough;
  GenericBuilder& b = f.b;
  const Operand isPositive = f.compare(Ogt, base, 0), isFinite = f.compare(Olt, base, INFINITY);
  const Operand isOrdinary = b.bitAnd(b.bitAnd(isPositive, isFinite), b.compare(Ord, f.type, y, y));
  return b.select(isOrdinary, closeMagnitude(f, base, y), rough);
}

Operand hasFraction(const FloatBuilder& f, Operand x) { return f.b.compare(One, f.type, f.apply(Trunc, x), x); }
}  // namespace

Operand power(GenericBuilder& b, Operand x, Operand y, PowerAccuracy accuracy) {
  const FloatBuilder f{b, Type::F32};
  const Operand base = f.abs(x);
  const Operand isUnit = b.bitAnd(f.compare(Oeq, base, 1), b.compare(Ord, f.type, y, y));
  const Operand isOne = b.bitOr(b.bitOr(f.compare(Oeq, y, 0), f.compare(Oeq, x, 1)), isUnit);
  const Operand magnitude = b.select(isOne, f.number(1), magnitudeOf(f, base, y, accuracy));

  const Operand isFractional = hasFraction(f, y);
  const Operand isOdd = b.bitAnd(hasFraction(f, f.mul(y, 0.5)), b.bitNot(isFractional));
  const Operand withSign = b.select(isOdd, f.apply(CopySign, magnitude, x), magnitude);
  const Operand isNegative = b.bitAnd(f.compare(Olt, x, 0), f.compare(Ogt, x, -INFINITY));
  return b.select(b.bitAnd(isNegative, isFractional), f.number(NAN), withSign);
}
}  // namespace swell
