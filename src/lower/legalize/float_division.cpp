// Division and square root, each as exact as its flags and its !fpmath ask for.
#include <cmath>

#include "lower/legalize/expansions.h"

namespace swell {
namespace {
using enum Generic;
/// In halves of an ulp.
constexpr unsigned kHardwareError = 2, kQuotientError = 5;
constexpr uint32_t kZeroOrPlusInfinity = 0x260;

/// The refinement that the hardware's v_div_scale, v_div_fmas and v_div_fixup are made for.
Operand divideExactly(Expander& b, Type type, Operand x, Operand y) {
  const bool flushes = type == Type::F32 && !b.function.attributes.f32Denormals;
  const FloatBuilder f{b, type, flushes ? InstFlag::NeedsDenormals : 0U};
  const auto scale = [&](Operand which) {
    Inst* const inst = b.output->emplace_back(
        b.function.create(DivScale, {b.function.addValue(x.dwords), b.function.addValue(0)}, {which, y, x}));
    inst->type = type;
    inst->location = b.location;
    return inst;
  };
  const Operand denominator = scale(y)->result(), negated = f.negate(denominator);
  Operand inverse = f.apply(Rcp, denominator);
  const Inst* const scaled = scale(x);
  const Operand numerator = scaled->result();
  for (unsigned round = 0; round < x.dwords; ++round)
    inverse = f.fma(f.fma(negated, inverse, f.number(1)), inverse, inverse);
  Operand quotient = f.mul(numerator, inverse);
  if (type == Type::F32) quotient = f.fma(f.fma(negated, quotient, numerator), inverse, quotient);
  const Operand residue = f.fma(negated, quotient, numerator);
  return b.emit(DivFixup, type, {b.emit(DivFmas, type, {residue, inverse, quotient, scaled->result(1)}), y, x});
}

/// One correction leaves the f32 quotient nearer than any quotient of halves comes to a tie.
Operand divideHalves(Expander& b, Operand x, Operand y) {
  const FloatBuilder f{b, Type::F32};
  const Operand numerator = f.from(Type::F16, x), denominator = f.from(Type::F16, y),
                inverse = f.apply(Rcp, denominator);
  const Operand estimate = f.mul(numerator, inverse);
  const Operand quotient = f.fma(f.fma(f.negate(denominator), estimate, numerator), inverse, estimate);
  return b.emit(DivFixup, Type::F16, {b.convert(FConvert, Type::F16, Type::F32, quotient), y, x});
}

/// `factor` is the numerator's value if that is a constant.
Operand timesReciprocal(const FloatBuilder& f, Operand x, double factor, Operand y) {
  const Inst* const root = f.b.match(y, SqrtApprox);
  const bool joinsRoot =
      root && root->type == f.type && root->has(InstFlag::AllowContraction) && f.flags & InstFlag::AllowContraction;
  const Operand inverse = joinsRoot ? f.apply(Rsq, root->source(0)) : f.apply(Rcp, y);
  return factor == 1 ? inverse : factor == -1 ? f.negate(inverse) : f.mul(x, inverse);
}

Operand divideDoublesRoughly(const FloatBuilder& f, Operand x, Operand y) {
  const Operand negated = f.negate(y);
  Operand inverse = f.apply(Rcp, y);
  for (unsigned round = 0; round < 2; ++round) inverse = f.fma(f.fma(negated, inverse, f.number(1)), inverse, inverse);
  const Operand quotient = f.mul(x, inverse);
  return f.fma(f.fma(negated, quotient, x), inverse, quotient);
}

/// v_rcp_f32 neither takes nor gives a denormal, so it gets only the mantissa.
Operand divideMantissas(const FloatBuilder& f, Operand x, double factor, Operand y) {
  const Operand inverse = f.apply(Rcp, f.apply(FrexpMantissa, y)), exponent = f.apply(FrexpExponent, y);
  if (std::isnormal(factor)) {
    const int power = std::ilogb(factor);
    const Operand product = f.mul(inverse, std::ldexp(factor, -power));
    return f.apply(Ldexp, product, f.b.sub(Operand::c32(uint32_t(power)), exponent));
  }
  const Operand product = f.mul(f.apply(FrexpMantissa, x), inverse);
  return f.apply(Ldexp, product, f.b.sub(f.apply(FrexpExponent, x), exponent));
}

Operand divide(Expander& b, const Inst& inst) {
  const Type type = inst.type;
  const Operand x = inst.source(0), y = inst.source(1);
  const FloatBuilder f{b, type, inst.flags};
  const bool isRough = inst.has(InstFlag::Approximate) || (type == Type::F16 && inst.has(InstFlag::AllowReciprocal));
  if (y.isConstant()) {
    const double divisor = floatValueOf(type, y.bits), limit = type == Type::F16 ? 0x1p14 : 0x1p126;
    int exponent = 0;
    const bool isExact = std::fabs(std::frexp(divisor, &exponent)) == 0.5;
    const bool mayRound = isRough || inst.has(InstFlag::AllowReciprocal) || halfUlpsAllowedBy(inst) >= kQuotientError;
    if ((isExact || mayRound) && std::fabs(divisor) <= limit && std::fabs(divisor) >= 1 / limit)
      return f.mul(x, 1 / divisor);
  }
  if (b.target.isR600()) return inst.is(FDiv) ? Operand::off() : b.emit(FDiv, type, {x, y}, inst.flags);
  const double factor = x.isConstant() ? floatValueOf(type, x.bits) : 0;
  const bool isReciprocal = std::fabs(factor) == 1;
  if (type == Type::F64) return isRough ? divideDoublesRoughly(f, x, y) : divideExactly(b, type, x, y);
  if (isRough) return timesReciprocal(f, x, factor, y);
  if (type == Type::F16) return divideHalves(b, x, y);
  if (halfUlpsAllowedBy(inst) < (isReciprocal ? kHardwareError : kQuotientError)) return divideExactly(b, type, x, y);
  if (b.function.attributes.f32Denormals) return divideMantissas({b, type}, x, factor, y);
  if (isReciprocal || inst.has(InstFlag::AllowReciprocal)) return timesReciprocal(f, x, factor, y);
  // The reciprocal of a huge denominator would be flushed.
  const Operand scale = f.choose(f.compare(FloatPredicate::Ogt, f.abs(y), 0x1p96), 0x1p-32, 1);
  return f.mul(scale, f.mul(x, f.apply(Rcp, f.mul(y, scale))));
}

/// The hardware's root is within an ulp, so the right one is it or a neighbour, and the residues tell which.
Operand rootOfFloat(const FloatBuilder& f, Operand x) {
  GenericBuilder& b = f.b;
  const Operand isTiny = f.compare(FloatPredicate::Olt, x, 0x1p-64), scaled = f.scaleIf(isTiny, x, 64);
  const Operand root = f.apply(SqrtApprox, scaled), below = b.add(root, -1), above = b.add(root, 1);
  const Operand isTooLarge = f.compare(FloatPredicate::Ole, f.fma(f.negate(below), root, scaled), 0);
  const Operand isTooSmall = f.compare(FloatPredicate::Ogt, f.fma(f.negate(above), root, scaled), 0);
  return f.scaleIf(isTiny, b.select(isTooSmall, above, b.select(isTooLarge, below, root)), -32);
}

/// Goldschmidt's iteration, then two corrections by the exact residue.
Operand rootOfDouble(const FloatBuilder& f, Operand x) {
  const Operand isTiny = f.compare(FloatPredicate::Olt, x, 0x1p-767), scaled = f.scaleIf(isTiny, x, 256);
  const Operand inverse = f.apply(Rsq, scaled);
  Operand root = f.mul(scaled, inverse), halfInverse = f.mul(inverse, 0.5);
  const Operand error = f.fma(f.negate(halfInverse), root, f.number(0.5));
  root = f.fma(root, error, root);
  halfInverse = f.fma(halfInverse, error, halfInverse);
  for (unsigned round = 0; round < 2; ++round) root = f.fma(f.fma(f.negate(root), root, scaled), halfInverse, root);
  root = f.scaleIf(isTiny, root, -128);
  return f.b.select(f.b.emit(FClass, Type::F64, {scaled, Operand::c32(kZeroOrPlusInfinity)}), scaled, root);
}
}  // namespace

Operand expandFloatDivision(Expander& b, const Inst& inst) {
  const Operand quotient = divide(b, inst);
  if (inst.is(FDiv)) return quotient;
  // Import has made a loop of every remainder that must be exact.
  const FloatBuilder f{b, inst.type};
  return f.fma(f.negate(f.apply(Trunc, quotient)), inst.source(1), inst.source(0));
}

Operand expandSquareRoot(Expander& b, const Inst& inst) {
  if (b.target.isR600()) return {};
  const FloatBuilder f{b, inst.type};
  const Operand x = inst.source(0);
  if (inst.type == Type::F64) return rootOfDouble(f, x);
  const bool toleratesError = halfUlpsAllowedBy(inst) >= kHardwareError;
  if (inst.type == Type::F16 || inst.has(InstFlag::Approximate) ||
      (toleratesError && !b.function.attributes.f32Denormals))
    return b.emit(SqrtApprox, inst.type, {x}, inst.flags);
  if (!toleratesError) return rootOfFloat(f, x);
  const Operand isDenormal = f.compare(FloatPredicate::Olt, x, 0x1p-126);
  return f.scaleIf(isDenormal, f.apply(SqrtApprox, f.scaleIf(isDenormal, x, 32)), -16);
}
}  // namespace swell
