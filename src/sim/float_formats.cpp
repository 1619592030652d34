#include "sim/float_formats.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace swell::sim {
namespace {
bool roundsAway(Rounding rounding, bool isNegative) { return rounding == (isNegative ? Rounding::Down : Rounding::Up); }

/// The exponent and fraction fields of a finite value in a format whose exponent has no upper limit.
uint32_t roundMagnitude(double value, int fractionBits, int bias, Rounding rounding) {
  if (value == 0) return 0;
  const uint64_t bits = std::bit_cast<uint64_t>(value);
  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + bias;
  const uint64_t significand = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const int dropped = std::min(52 - fractionBits + std::max(1 - exponent, 0), 60);
  const uint64_t kept = significand >> dropped, rest = significand - (kept << dropped);
  const uint64_t tie = uint64_t{1} << (dropped - 1);
  const bool goesUp =
      rounding == Rounding::NearestEven ? rest + (kept & 1) > tie : rest && roundsAway(rounding, value < 0);
  // The leading bit of `kept` adds one to the exponent field, and so does a carry out of the fraction.
  return static_cast<uint32_t>((static_cast<uint64_t>(std::max(exponent - 1, 0)) << fractionBits) + kept + goesUp);
}

uint16_t toSixteenBits(double value, int fractionBits, Rounding rounding) {
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0, infinity = 0x7fffU >> fractionBits << fractionBits;
  uint32_t magnitude = infinity;
  if (std::isnan(value)) {
    magnitude |= 1U << (fractionBits - 1) | (std::bit_cast<uint64_t>(value) << 12) >> (64 - fractionBits);
  } else if (!std::isinf(value)) {
    const bool reachesInfinity = rounding == Rounding::NearestEven || roundsAway(rounding, value < 0);
    const int bias = static_cast<int>(infinity >> fractionBits) / 2;
    magnitude = std::min(roundMagnitude(value, fractionBits, bias, rounding), infinity - !reachesInfinity);
  }
  return static_cast<uint16_t>(sign | magnitude);
}

struct TinyLayout {
  int fractionBits, bias;
  unsigned sign;
};
constexpr TinyLayout kTinyLayouts[] = {{3, 1, 0x20}, {2, 3, 0x20}, {1, 1, 0x8}};

float finiteValue(int magnitude, int fractionBits, int bias) {
  const int exponent = std::max(magnitude >> fractionBits, 1);
  return std::ldexp(static_cast<float>(magnitude - ((exponent - 1) << fractionBits)), exponent - bias - fractionBits);
}

struct ByteLayout {
  int fractionBits, bias;
  uint8_t largest, notANumber, overflow;
  bool hasNegativeZero;
};
constexpr ByteLayout kByteLayouts[] = {{3, 8, 0x7f, 0x80, 0x80, false},
                                       {2, 16, 0x7f, 0x80, 0x80, false},
                                       {3, 7, 0x7e, 0x7f, 0x7f, true},
                                       {2, 15, 0x7b, 0x7e, 0x7c, true}};
}  // namespace

uint16_t toHalf(double value, Rounding rounding) { return toSixteenBits(value, 10, rounding); }
uint16_t toBf16(double value, Rounding rounding) { return toSixteenBits(value, 7, rounding); }

float tinyFloatToFloat(unsigned bits, TinyFloat format) {
  const TinyLayout& layout = kTinyLayouts[static_cast<unsigned>(format)];
  const float magnitude = finiteValue(static_cast<int>(bits & (layout.sign - 1)), layout.fractionBits, layout.bias);
  return bits & layout.sign ? -magnitude : magnitude;
}

uint8_t toTinyFloat(double value, TinyFloat format, Rounding rounding) {
  const TinyLayout& layout = kTinyLayouts[static_cast<unsigned>(format)];
  const uint32_t magnitude =
      std::isfinite(value) ? roundMagnitude(value, layout.fractionBits, layout.bias, rounding) : ~0U;
  return static_cast<uint8_t>((std::signbit(value) ? layout.sign : 0) | std::min(magnitude, layout.sign - 1));
}

float byteFloatToFloat(uint8_t bits, ByteFloat format) {
  const ByteLayout& layout = kByteLayouts[static_cast<unsigned>(format)];
  const int magnitude = bits & 0x7f;
  const float sign = bits & 0x80 ? -1.0F : 1.0F;
  if (format == ByteFloat::Bf8Ocp && magnitude == layout.overflow) return sign * std::numeric_limits<float>::infinity();
  if (bits == layout.notANumber || magnitude > layout.largest) return std::numeric_limits<float>::quiet_NaN();
  return sign * finiteValue(magnitude, layout.fractionBits, layout.bias);
}

uint8_t toByteFloat(double value, ByteFloat format, Rounding rounding, bool saturates) {
  const ByteLayout& layout = kByteLayouts[static_cast<unsigned>(format)];
  const uint8_t sign = std::signbit(value) ? 0x80 : 0;
  if (std::isnan(value)) return sign | layout.notANumber;
  if (std::isinf(value)) return sign | layout.overflow;
  const uint32_t magnitude = roundMagnitude(value, layout.fractionBits, layout.bias, rounding);
  if (magnitude > layout.largest) return sign | (saturates ? layout.largest : layout.overflow);
  return magnitude || layout.hasNegativeZero ? static_cast<uint8_t>(sign | magnitude) : 0;
}
}  // namespace swell::sim
