// Division by a constant follows Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994).
// Division by a variable follows Rodeheffer, "Software Integer Division" (2008).
#include "lower/legalize/expansions.h"

namespace swell {
namespace {
using Wide = unsigned __int128;
using enum Generic;

/// Below this many bits, (x + 1/2) / y is further from any integer than a float reciprocal and product can err.
constexpr unsigned kExactFloatBits = 21;

enum class Wanted : uint8_t { Quotient, Remainder };

unsigned widthOf(const Operand& x) { return 32U * x.dwords; }
Operand signOf(Expander& b, Operand x) {
  if (b.known.of(x).isNonNegative()) return constantLike(x, 0);
  const Operand sign = b.ashr(b.part(x, x.dwords - 1U), 31);
  return x.dwords == 1 ? sign : b.pack(sign, sign);
}
Operand negateBySign(Expander& b, Operand x, Operand sign) { return b.sub(b.bitXor(x, sign), sign); }

Operand multiplyHigh(Expander& b, Operand x, Operand y) {
  if (x.dwords == 1) return b.binary(MulHighU, x, y);
  const auto product = [&](unsigned i, unsigned j) {
    return b.emit(MulWideU, Type::I64, {b.part(x, i), b.part(y, j)});
  };
  const Operand carry = b.widen(b.binary(MulHighU, b.low(x), b.low(y)));
  const Operand first = b.add(product(1, 0), carry), second = product(0, 1);
  const Operand middle = b.add(second, b.widen(b.low(first))), top = product(1, 1);
  const Operand sum = b.add(top, b.widen(b.high(first)));
  return b.add(sum, b.widen(b.high(middle)));
}

Operand multiplyHighSigned(Expander& b, Operand x, uint64_t factor) {
  if (x.dwords == 1) {
    const Operand high = b.binary(MulHighS, x, Operand::c32(uint32_t(factor)));
    return factor >> 31 ? b.add(high, x) : high;
  }
  const Operand high = multiplyHigh(b, x, Operand::c64(factor));
  return b.sub(high, b.bitAnd(signOf(b, x), factor));
}

/// x * factor >> shift equals x / divisor for every x up to some limit.
struct Reciprocal {
  Wide factor;
  unsigned shift;
};
Reciprocal reciprocalOf(uint64_t divisor, uint64_t mostDividend, unsigned leastShift) {
  for (unsigned shift = leastShift;; ++shift) {
    const Wide power = Wide{1} << shift, factor = power / divisor + 1;
    if ((factor * divisor - power) * mostDividend < power) return {factor, shift};
  }
}

Rewrite divideByConstant(Expander& b, Operand x, uint64_t divisor, uint64_t most) {
  const unsigned width = widthOf(x);
  if (std::has_single_bit(divisor)) return {"divide-by-power-of-two", b.lshr(x, std::countr_zero(divisor))};
  if (most / 2 < divisor)
    return {"divide-by-comparing",
            b.select(b.compare(IntPredicate::Uge, x, int64_t(divisor)), constantLike(x, 1), constantLike(x, 0))};
  if (most >> 16 == 0) {
    const Reciprocal small = reciprocalOf(divisor, most, 0);
    if (small.factor * most >> 32 == 0)
      return {"divide-small-by-constant", b.lshr(b.mul(x, constantLike(x, uint64_t(small.factor))), small.shift)};
  }
  const auto [factor, shift] = reciprocalOf(divisor, most, width);
  const bool fits = factor >> width == 0;
  if (const unsigned twos = std::countr_zero(divisor); !fits && twos)
    return {"divide-by-even", b.accept(divideByConstant(b, b.lshr(x, twos), divisor >> twos, most >> twos))};
  const Operand high = multiplyHigh(b, x, constantLike(x, uint64_t(factor)));
  if (fits) return {"divide-by-reciprocal", b.lshr(high, shift - width)};
  // The factor's top bit adds x. Halving the difference keeps the sum in range.
  return {"divide-by-long-reciprocal", b.lshr(b.add(b.lshr(b.sub(x, high), 1), high), shift - width - 1)};
}

/// Where no remainder is left, the odd part of the divisor has an inverse.
Operand divideExactly(Expander& b, Operand x, Operand divisor, Extension extension) {
  const bool isSigned = extension == Extension::Sign;
  const unsigned twos = std::countr_zero(divisor.bits);
  const uint64_t odd = isSigned ? uint64_t(signedValueOf(divisor) >> twos) : divisor.bits >> twos;
  uint64_t inverse = odd;
  while (inverse * odd != 1) inverse *= 2 - inverse * odd;
  return b.mul(isSigned ? b.ashr(x, twos) : b.lshr(x, twos), constantLike(x, inverse));
}

Rewrite divideSignedByConstant(Expander& b, Operand x, Operand divisor, Wanted wanted) {
  const unsigned width = widthOf(x);
  const bool isNegative = signedValueOf(divisor) < 0;
  const uint64_t magnitude = isNegative ? -uint64_t(signedValueOf(divisor)) : divisor.bits;
  const auto fromQuotient = [&](Operand quotient) {
    if (wanted == Wanted::Remainder) return b.sub(x, b.mul(quotient, constantLike(x, magnitude)));
    return isNegative ? b.negate(quotient) : quotient;
  };
  if (magnitude == 1) return {"signed-by-one", fromQuotient(x)};
  if (std::has_single_bit(magnitude)) {
    const unsigned twos = std::countr_zero(magnitude);
    const Operand biased = b.add(x, b.lshr(twos == 1 ? x : signOf(b, x), width - twos));
    if (wanted == Wanted::Remainder) return {"signed-rest-by-power-of-two", b.sub(x, b.bitAnd(biased, -magnitude))};
    return {"signed-by-power-of-two", fromQuotient(b.ashr(biased, twos))};
  }
  const auto [factor, shift] = reciprocalOf(magnitude, uint64_t{1} << (width - 1), width);
  const Operand floor = b.ashr(multiplyHighSigned(b, x, uint64_t(factor)), shift - width);
  return {"signed-by-reciprocal", fromQuotient(b.add(floor, b.lshr(x, width - 1)))};
}

/// A little less than 2^width / y.
Operand estimateInverse(Expander& b, Operand y) {
  const FloatBuilder f{b, Type::F32, InstFlag::AllowContraction};
  const auto toFloat = [&](Operand dword) { return b.convert(UIntToFloat, Type::F32, Type::I32, dword); };
  const auto toInteger = [&](Operand x) { return b.convert(FloatToUInt, Type::I32, Type::F32, x); };
  if (y.dwords == 1) return toInteger(f.mul(f.apply(Rcp, toFloat(y)), 0x1p32 - 512));
  const Operand upperPart = f.mul(toFloat(b.high(y)), 0x1p32), whole = f.add(upperPart, toFloat(b.low(y)));
  const Operand inverse = FloatBuilder{b, Type::F32}.mul(f.apply(Rcp, whole), 0x1p64 - 0x1p43);
  const Operand upper = f.apply(Trunc, f.mul(inverse, 0x1p-32)),
                lower = toInteger(f.add(f.mul(upper, -0x1p32), inverse));
  return b.pack(lower, toInteger(upper));
}

Operand divideByVariable(Expander& b, Operand x, Operand y, Wanted wanted) {
  Operand inverse = estimateInverse(b, y);
  const Operand negated = b.negate(y);
  for (unsigned round = 0; round < x.dwords; ++round)
    inverse = b.add(inverse, multiplyHigh(b, inverse, b.mul(negated, inverse)));
  // The estimate falls short by at most two.
  Operand quotient = multiplyHigh(b, x, inverse), remainder = b.sub(x, b.mul(quotient, y));
  for (unsigned round = 0; round < 2; ++round) {
    const Operand isShort = b.compare(IntPredicate::Uge, remainder, y), less = b.sub(remainder, y);
    const Operand step = b.select(isShort, Operand::c32(1), Operand::c32(0));
    quotient = b.add(quotient, x.dwords == 1 ? step : b.widen(step));
    remainder = x.dwords == 1 ? b.binary(UMin, remainder, less) : b.select(isShort, less, remainder);
  }
  return wanted == Wanted::Remainder ? remainder : quotient;
}

Operand divideInFloats(Expander& b, Operand x, Operand y) {
  const FloatBuilder f{b, Type::F32};
  const Operand inverse = f.apply(Rcp, b.convert(UIntToFloat, Type::F32, Type::I32, y));
  const Operand middle = f.add(b.convert(UIntToFloat, Type::F32, Type::I32, x), f.number(0.5));
  return b.convert(FloatToUInt, Type::I32, Type::F32, f.mul(middle, inverse));
}

Rewrite divideUnsigned(Expander& b, Operand x, Operand y, uint64_t most, Wanted wanted) {
  const bool wantsRemainder = wanted == Wanted::Remainder;
  const auto fromQuotient = [&](Operand quotient) { return wantsRemainder ? b.sub(x, b.mul(quotient, y)) : quotient; };
  if (y.isConstant()) {
    if (wantsRemainder && std::has_single_bit(y.bits)) return {"rest-by-power-of-two", b.bitAnd(x, y.bits - 1)};
    const Rewrite quotient = divideByConstant(b, x, y.bits, most);
    return {quotient.rule, fromQuotient(quotient.value)};
  }
  if (const Inst* const power = b.matchInteger(y, Shl); power && power->source(0).isConstant(1))
    return {"divide-by-shifted-one", wantsRemainder ? b.bitAnd(x, b.add(y, -1)) : b.binary(LShr, x, power->source(1))};
  // R600 has a sequence of its own, in selection.
  if (x.dwords == 1 && b.target.isR600()) return {"divide-dwords", b.binary(wantsRemainder ? URem : UDiv, x, y)};
  if (x.dwords == 2 || most >> kExactFloatBits) return {"divide-by-variable", divideByVariable(b, x, y, wanted)};
  return {"divide-in-floats", fromQuotient(divideInFloats(b, x, y))};
}

Rewrite divide(Expander& b, Operand x, Operand y, Extension extension, Wanted wanted) {
  if (y.isConstant(0) || y.isUndef()) return {"divide-by-zero", constantLike(x, 0)};
  const KnownBits dividend = b.known.of(x), divisor = b.known.of(y);
  if (dividend.isNonNegative() && divisor.isNonNegative()) extension = Extension::Zero;
  const bool isSigned = extension == Extension::Sign;
  // The least dword divided by -1 needs one bit more.
  const bool fitsDword = isSigned ? dividend.signedBits() < 32 && divisor.signedBits() <= 32
                                  : dividend.unsignedBits() <= 32 && divisor.unsignedBits() <= 32;
  if (x.dwords == 2 && fitsDword)
    return {"narrow-division", b.widen(b.accept(divide(b, b.low(x), b.low(y), extension, wanted)), extension)};
  if (!isSigned) return divideUnsigned(b, x, y, dividend.most(), wanted);
  if (y.isConstant()) return divideSignedByConstant(b, x, y, wanted);
  const Operand dividendSign = signOf(b, x), divisorSign = signOf(b, y);
  const auto magnitudeOf = [&](Operand value, Operand sign) {
    return value.dwords == 1 && !sign.isConstant() ? b.emit(Abs, Type::I32, {value}) : negateBySign(b, value, sign);
  };
  const Operand top = magnitudeOf(x, dividendSign), bottom = magnitudeOf(y, divisorSign);
  const Operand result = b.accept(divideUnsigned(b, top, bottom, uint64_t{1} << (dividend.signedBits() - 1), wanted));
  const Operand sign = wanted == Wanted::Remainder ? dividendSign : b.bitXor(dividendSign, divisorSign);
  return {"divide-magnitudes", negateBySign(b, result, sign)};
}
}  // namespace

Operand expandIntegerDivision(Expander& b, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  const Extension extension = signedIf(inst.is(SDiv) || inst.is(SRem));
  if (y.isConstant() && y.bits && inst.has(InstFlag::Exact))
    return b.accept({"divide-exactly", divideExactly(b, x, y, extension)});
  if (b.target.isR600() && inst.type == Type::I32 && y.isValue()) return {};
  return b.accept(divide(b, x, y, extension, inst.is(URem) || inst.is(SRem) ? Wanted::Remainder : Wanted::Quotient));
}
}  // namespace swell
