#include "sim/r600/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "support/error.h"

namespace swell::r600 {
namespace {
constexpr uint32_t kSign = 0x80000000, kExponent = 0x7f800000;

uint32_t flushed(uint32_t bits) { return bits & kExponent ? bits : bits & kSign; }
float real(uint32_t bits) { return std::bit_cast<float>(flushed(bits)); }
uint32_t bitsOf(float number) { return flushed(std::bit_cast<uint32_t>(number)); }
uint32_t rounded(double number) { return bitsOf(float(number)); }
uint32_t mask(bool truth) { return truth ? 0xffffffff : 0; }
uint32_t oneIf(bool truth) { return bitsOf(truth ? 1.0F : 0.0F); }
uint64_t low24(uint32_t bits) { return bits & 0xffffff; }

uint32_t truncatedInto(float number, double lowest, double highest) {
  return std::isnan(number) ? 0 : uint32_t(int64_t(std::clamp(double{number}, lowest, highest)));
}

uint32_t reversed(uint32_t bits) {
  uint32_t result = 0;
  for (unsigned at = 0; at < 32; ++at) result |= (bits >> at & 1) << (31 - at);
  return result;
}

uint32_t bitField(uint32_t bits, uint32_t first, uint32_t width, bool isSigned) {
  first &= 31;
  width = std::min(width & 31, 32 - first);
  if (!width) return 0;
  const uint32_t atTop = bits << (32 - first - width);
  return isSigned ? uint32_t(int32_t(atTop) >> (32 - width)) : atTop >> (32 - width);
}

uint32_t toHalf(float number) {
  const uint32_t sign = std::signbit(number) ? 0x8000 : 0;
  if (std::isnan(number)) return sign | 0x7e00;
  const double size = std::fabs(number);
  if (size >= 65520) return sign | 0x7c00;
  // Counted in units of the last place, a half's bits are the significand plus 1024 for each binade above the first.
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  return sign | (uint32_t(std::nearbyint(std::ldexp(size, 10 - exponent))) + uint32_t(exponent + 14) * 1024);
}

uint32_t fromHalf(uint32_t half) {
  const uint32_t sign = (half & 0x8000) << 16, exponent = half >> 10 & 31, fraction = half & 1023;
  if (exponent == 31) return sign | kExponent | fraction << 13;
  return sign | rounded(exponent ? std::ldexp(1024 + fraction, int(exponent) - 25) : std::ldexp(fraction, -24));
}

/// The older multiplication, in which 0 times anything is 0.
float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0 : real(bitsOf(a * b)); }

double turnsToRadians(float turns) { return 2 * std::numbers::pi * (turns - std::nearbyint(double{turns})); }

/// T, S, twice the major axis, and the face of the cube map that a direction meets.
std::array<float, 4> cubeCoordinates(float x, float y, float z) {
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y))
    return {-y, z < 0 ? -x : x, 2 * z, z < 0 ? 5.F : 4.F};
  if (std::fabs(y) >= std::fabs(x)) return {y < 0 ? -z : z, x, 2 * y, y < 0 ? 3.F : 2.F};
  return {-y, x < 0 ? z : -z, 2 * x, x < 0 ? 1.F : 0.F};
}
}  // namespace

// A case is an expression in the sources a, b and c.
#define EACH_LANE(expression)                                                                         \
  for (unsigned lane = 0; lane < kLanes; ++lane) {                                                    \
    [[maybe_unused]] const uint32_t a = sources[0][lane], b = sources[1][lane], c = sources[2][lane]; \
    result[lane] = uint32_t(expression);                                                              \
  }                                                                                                   \
  return

void compute(R600Op op, const SourceLanes& sources, Lanes& result) {
  using enum R600Op;
  switch (op) {
    case Mov: EACH_LANE(a);
    case Add: EACH_LANE(bitsOf(real(a) + real(b)));
    case MulIeee: EACH_LANE(bitsOf(real(a) * real(b)));
    case MuladdIeee: EACH_LANE(bitsOf(real(bitsOf(real(a) * real(b))) + real(c)));
    case Fma: EACH_LANE(bitsOf(std::fma(real(a), real(b), real(c))));
    case Max: EACH_LANE(real(a) >= real(b) ? a : b);
    case Min: EACH_LANE(real(a) < real(b) ? a : b);
    case MaxDx10: EACH_LANE(flushed(real(a) >= real(b) || std::isnan(real(b)) ? a : b));
    case MinDx10: EACH_LANE(flushed(real(a) < real(b) || std::isnan(real(b)) ? a : b));
    case Fract: EACH_LANE(bitsOf(real(a) - std::floor(real(a))));
    case Trunc: EACH_LANE(bitsOf(std::trunc(real(a))));
    case Ceil: EACH_LANE(bitsOf(std::ceil(real(a))));
    case Rndne: EACH_LANE(bitsOf(std::nearbyint(real(a))));
    case Floor: EACH_LANE(bitsOf(std::floor(real(a))));

    case ExpIeee: EACH_LANE(rounded(std::exp2(double{real(a)})));
    case LogIeee: EACH_LANE(rounded(std::log2(double{real(a)})));
    case RecipIeee: EACH_LANE(bitsOf(1 / real(a)));
    case RecipsqrtIeee: EACH_LANE(rounded(1 / std::sqrt(double{real(a)})));
    case RecipsqrtClamped: EACH_LANE(rounded(std::clamp<double>(1 / std::sqrt(double{real(a)}), -FLT_MAX, FLT_MAX)));
    case SqrtIeee: EACH_LANE(bitsOf(std::sqrt(real(a))));
    case Sin: EACH_LANE(rounded(std::sin(turnsToRadians(real(a)))));
    case Cos: EACH_LANE(rounded(std::cos(turnsToRadians(real(a)))));

    case Sete: EACH_LANE(oneIf(real(a) == real(b)));
    case Setgt: EACH_LANE(oneIf(real(a) > real(b)));
    case Setge: EACH_LANE(oneIf(real(a) >= real(b)));
    case Setne: EACH_LANE(oneIf(real(a) != real(b)));
    case PredSete:
    case SeteDx10: EACH_LANE(mask(real(a) == real(b)));
    case PredSetgt:
    case SetgtDx10: EACH_LANE(mask(real(a) > real(b)));
    case PredSetge:
    case SetgeDx10: EACH_LANE(mask(real(a) >= real(b)));
    case PredSetne:
    case SetneDx10: EACH_LANE(mask(real(a) != real(b)));
    case PredSeteInt:
    case SeteInt: EACH_LANE(mask(a == b));
    case PredSetneInt:
    case SetneInt: EACH_LANE(mask(a != b));
    case PredSetgtInt:
    case SetgtInt: EACH_LANE(mask(int32_t(a) > int32_t(b)));
    case PredSetgeInt:
    case SetgeInt: EACH_LANE(mask(int32_t(a) >= int32_t(b)));
    case PredSetgtUint:
    case SetgtUint: EACH_LANE(mask(a > b));
    case PredSetgeUint:
    case SetgeUint: EACH_LANE(mask(a >= b));
    case Cnde: EACH_LANE(real(a) == 0 ? b : c);
    case Cndgt: EACH_LANE(real(a) > 0 ? b : c);
    case Cndge: EACH_LANE(real(a) >= 0 ? b : c);
    case CndeInt: EACH_LANE(a == 0 ? b : c);
    case CndgtInt: EACH_LANE(int32_t(a) > 0 ? b : c);
    case CndgeInt: EACH_LANE(int32_t(a) >= 0 ? b : c);

    case Ashr: EACH_LANE(int32_t(a) >> (b & 31));
    case Lshr: EACH_LANE(a >> (b & 31));
    case Lshl: EACH_LANE(a << (b & 31));
    case AndInt: EACH_LANE(a & b);
    case OrInt: EACH_LANE(a | b);
    case XorInt: EACH_LANE(a ^ b);
    case NotInt: EACH_LANE(~a);
    case BfrevInt: EACH_LANE(reversed(a));
    case BfmInt: EACH_LANE(((1U << (a & 31)) - 1) << (b & 31));
    case BcntInt: EACH_LANE(std::popcount(a));
    case FfbhUint: EACH_LANE(a ? std::countl_zero(a) : -1);
    case FfblInt: EACH_LANE(a ? std::countr_zero(a) : -1);
    case BfeUint: EACH_LANE(bitField(a, b, c, false));
    case BfeInt: EACH_LANE(bitField(a, b, c, true));
    case BfiInt: EACH_LANE((a & b) | (~a & c));
    case BitAlignInt: EACH_LANE((uint64_t{a} << 32 | b) >> (c & 31));

    case AddInt: EACH_LANE(a + b);
    case SubInt: EACH_LANE(a - b);
    case AddcUint: EACH_LANE(a + b < a);
    case SubbUint: EACH_LANE(a < b);
    case MaxInt: EACH_LANE(std::max(int32_t(a), int32_t(b)));
    case MinInt: EACH_LANE(std::min(int32_t(a), int32_t(b)));
    case MaxUint: EACH_LANE(std::max(a, b));
    case MinUint: EACH_LANE(std::min(a, b));
    case MulloInt:
    case MulloUint: EACH_LANE(a * b);
    case MulhiInt: EACH_LANE(int64_t{int32_t(a)} * int32_t(b) >> 32);
    case MulhiUint: EACH_LANE(uint64_t{a} * b >> 32);
    case MulUint24: EACH_LANE(low24(a) * low24(b));
    case MulhiUint24: EACH_LANE(low24(a) * low24(b) >> 32);
    case MuladdUint24: EACH_LANE(low24(a) * low24(b) + c);
    case RecipUint: EACH_LANE(a > 1 ? (uint64_t{1} << 32) / a : 0xffffffff);

    case FltToInt: EACH_LANE(truncatedInto(real(a), INT32_MIN, INT32_MAX));
    case FltToUint: EACH_LANE(truncatedInto(real(a), 0, UINT32_MAX));
    case IntToFlt: EACH_LANE(bitsOf(float(int32_t(a))));
    case UintToFlt: EACH_LANE(bitsOf(float(a)));
    case Flt32ToFlt16: EACH_LANE(toHalf(real(a)));
    case Flt16ToFlt32: EACH_LANE(fromHalf(a));
    default: SWELL_UNREACHABLE("an instruction of one slot that computes a value");
  }
}
#undef EACH_LANE

void computeAcrossSlots(R600Op op, const SourceLanes* sources, Lanes* results) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const auto source = [&](unsigned slot, unsigned at) { return real(sources[slot][at][lane]); };
    std::array<float, 4> values;
    if (op == R600Op::Cube) {
      // The slots read the direction as zzxy and yxzz.
      values = cubeCoordinates(source(2, 0), source(3, 0), source(0, 0));
    } else {
      float sum = 0;
      for (unsigned slot = 0; slot < kChannels; ++slot) sum += legacyProduct(source(slot, 0), source(slot, 1));
      values.fill(sum);
    }
    for (unsigned slot = 0; slot < kChannels; ++slot) results[slot][lane] = bitsOf(values[slot]);
  }
}

void applyOutputModifiers(const AluInst& inst, Lanes& result) {
  if (!inst.outputScale && !inst.clamps) return;
  constexpr float kScales[] = {1, 2, 4, 0.5};
  for (uint32_t& bits : result) {
    const float scaled = real(bits) * kScales[inst.outputScale];
    bits = bitsOf(!inst.clamps ? scaled : scaled > 0 ? std::min(scaled, 1.0F) : 0);
  }
}

uint32_t combine(RatOp op, uint32_t old, uint32_t first, uint32_t second) {
  switch (op) {
    case RatOp::StoreRaw:
    case RatOp::Exchange: return first;
    case RatOp::MaskedOr: return (old & ~second) | first;
    case RatOp::CompareExchange: return old == second ? first : old;
    case RatOp::Add: return old + first;
    case RatOp::Sub: return old - first;
    case RatOp::MinInt: return uint32_t(std::min(int32_t(old), int32_t(first)));
    case RatOp::MinUint: return std::min(old, first);
    case RatOp::MaxInt: return uint32_t(std::max(int32_t(old), int32_t(first)));
    case RatOp::MaxUint: return std::max(old, first);
    case RatOp::And: return old & first;
    case RatOp::Or: return old | first;
    case RatOp::Xor: return old ^ first;
    case RatOp::Inc: return old >= first ? 0 : old + 1;
    case RatOp::Dec: return old == 0 || old > first ? first : old - 1;
  }
  SWELL_UNREACHABLE("a RAT operation");
}
}  // namespace swell::r600
