#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

// The hardware's rules for NaNs and zeros, for float and double.
namespace swell::sim {
template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;
template <class Float>
constexpr BitsOf<Float> kQuietBit = BitsOf<Float>{1} << (std::numeric_limits<Float>::digits - 2);

template <class Float>
bool isSignalling(Float value) {
  return std::isnan(value) && !(std::bit_cast<BitsOf<Float>>(value) & kQuietBit<Float>);
}
template <class Float>
Float quieted(Float value) {
  return std::bit_cast<Float>(std::bit_cast<BitsOf<Float>>(value) | kQuietBit<Float>);
}

/// A NaN loses to a number, unless it signals and `quietsNaNs`. -0 is less than +0.
template <class Float>
Float pickNumber(Float a, Float b, bool picksMax, bool quietsNaNs) {
  if (a != b && !std::isunordered(a, b)) return (a < b) == picksMax ? b : a;
  if (a == b) return std::signbit(a) == picksMax ? b : a;
  if (quietsNaNs && (isSignalling(a) || isSignalling(b))) return quieted(isSignalling(a) ? a : b);
  return !std::isnan(a) ? a : std::isnan(b) ? quieted(a) : b;
}

template <class Float>
Float pickOrNaN(Float a, Float b, bool picksMax) {
  return std::isunordered(a, b) ? quieted(std::isnan(a) ? a : b) : pickNumber(a, b, picksMax, false);
}

/// Towards zero and saturating; NaN gives 0.
template <class Integer>
Integer toInteger(double value) {
  constexpr Integer kLeast = std::numeric_limits<Integer>::min(), kMost = std::numeric_limits<Integer>::max();
  return value >= kMost ? kMost : value > kLeast ? static_cast<Integer>(value) : value <= kLeast ? kLeast : 0;
}

/// Whatever the host's rounding mode.
inline double roundToEven(double value) {
  return std::isfinite(value) ? std::copysign(value - std::remainder(value, 1.0), value) : value;
}
}  // namespace swell::sim
