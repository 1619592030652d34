#include <cfenv>

#include "sim/semantics/float_values.h"
#include "sim/semantics/lane_operation.h"

// The steps of correctly rounded division, and of the reduction of a large angle.
namespace swell::sim {
namespace {
using enum Op;

template <class Float>
struct Format {
  static constexpr bool kIsSingle = sizeof(Float) == 4;
  static constexpr int kScale = kIsSingle ? 64 : 128, kHugeGap = kIsSingle ? 96 : 768,
                       kTinyExponent = kIsSingle ? 23 : 53;
  static constexpr int kBias = std::numeric_limits<Float>::max_exponent - 1,
                       kFractionBits = std::numeric_limits<Float>::digits - 1;
  static constexpr Float kLeastNormal = std::numeric_limits<Float>::min();

  /// As it is stored.
  static int exponent(Float value) {
    return static_cast<int>(std::bit_cast<BitsOf<Float>>(value) << 1 >> (kFractionBits + 1));
  }
};

/// Scales `value`, which is the numerator or the denominator, so that the iterations meet no denormal and no overflow.
/// The flag says that the quotient is scaled too.
template <class Float>
Flagged<Float> scaleForDivision(Float value, Float denominator, Float numerator) {
  using F = Format<Float>;
  if (numerator == 0 || denominator == 0) return {std::numeric_limits<Float>::quiet_NaN(), false};
  const Float up = std::ldexp(value, F::kScale), down = std::ldexp(value, -F::kScale);
  if (F::exponent(numerator) - F::exponent(denominator) >= F::kHugeGap)
    return {value == denominator ? up : value, true};
  if (!F::exponent(denominator)) return {up, false};
  const bool hasTinyQuotient = std::fabs(numerator / denominator) < F::kLeastNormal;
  if (std::fabs(denominator) > 1 / F::kLeastNormal)
    return {!hasTinyQuotient || value == denominator ? down : value, hasTinyQuotient};
  if (hasTinyQuotient) return {value == numerator ? up : value, true};
  return {F::exponent(numerator) <= F::kTinyExponent ? up : value, false};
}

/// a * b + c with more digits than a double, and an odd last one if it is inexact, so that it can be rounded again.
[[gnu::noinline]] long double fmaRoundedToOdd(long double a, long double b, long double c) {
  const int saved = std::fegetround();
  const auto rounded = [&](int mode) {
    std::fesetround(mode);
    const volatile long double factor = a, result = std::fma(factor, b, c);
    return result + 0;
  };
  const long double below = rounded(FE_DOWNWARD), above = rounded(FE_UPWARD);
  std::fesetround(saved);
  if (!(below < above)) return above;
  return std::fmod(below, 2 * (above - below)) != 0 ? below : above;
}

/// The last iteration, which also undoes the quotient's scaling, with one rounding.
template <class Float>
Float finishQuotient(Float a, Float b, Float quotient, bool isScaled) {
  using F = Format<Float>;
  if (!isScaled) return std::fma(a, b, quotient);
  return static_cast<Float>(
      std::ldexp(fmaRoundedToOdd(a, b, quotient), F::exponent(quotient) > F::kBias ? F::kScale : -F::kScale));
}

/// The cases that the iterations cannot handle.
template <class Float>
Float fixQuotient(Float quotient, Float denominator, Float numerator) {
  using F = Format<Float>;
  constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
  if (std::isunordered(numerator, denominator)) return quieted(std::isnan(numerator) ? numerator : denominator);
  if ((numerator == 0 && denominator == 0) || (std::isinf(numerator) && std::isinf(denominator)))
    return -std::numeric_limits<Float>::quiet_NaN();
  const Float sign = std::signbit(numerator) != std::signbit(denominator) ? -1 : 1;
  if (denominator == 0 || std::isinf(numerator)) return sign * kInfinity;
  if (std::isinf(denominator) || numerator == 0) return sign * 0;
  if (F::exponent(numerator) - F::exponent(denominator) < -F::kBias - F::kFractionBits) return sign * 0;
  return sign * (std::isfinite(quotient) ? std::fabs(quotient) : kInfinity);
}

constexpr uint64_t kTwoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                   0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                   0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                   0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                   0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

/// 53 bits of 2/pi, from where they start to matter for `angle`.
double segmentOfTwoOverPi(double angle, U32 segment) {
  constexpr int kDigits = 53, kFirstSkippingExponent = 1077, kFirstScaledExponent = 1968;
  const int exponent = Format<double>::exponent(angle);
  const int skipped = static_cast<int>(segment & 31) * kDigits + std::max(exponent - kFirstSkippingExponent, 0);
  const auto word = [](size_t index) { return index < std::size(kTwoOverPi) ? kTwoOverPi[index] : 0; };
  const auto first = static_cast<size_t>(skipped / 64);
  const unsigned __int128 window = static_cast<unsigned __int128>(word(first)) << 64 | word(first + 1);
  const auto digits = static_cast<uint64_t>(window << skipped % 64 >> (128 - kDigits));
  return std::ldexp(static_cast<double>(digits), (exponent >= kFirstScaledExponent ? 128 : 0) - kDigits - skipped);
}

constexpr auto kScale = [](auto value, auto denominator, auto numerator) {
  return scaleForDivision(value, denominator, numerator);
};
constexpr auto kFinish = [](auto a, auto b, auto quotient, bool isScaled) {
  return finishQuotient(a, b, quotient, isScaled);
};
constexpr auto kFix = [](auto quotient, auto denominator, auto numerator) {
  return fixQuotient(quotient, denominator, numerator);
};

constexpr LaneOperation kOperations[] = {
    row<Flagged<float>(float, float, float)>(VDivScaleF32, kScale),
    row<Flagged<double>(double, double, double)>(VDivScaleF64, kScale),
    row<float(float, float, float, bool)>(VDivFmasF32, kFinish, Denormals::InputsKept),
    row<double(double, double, double, bool)>(VDivFmasF64, kFinish, Denormals::InputsKept),
    row<float(float, float, float)>(VDivFixupF32, kFix),
    row<double(double, double, double)>(VDivFixupF64, kFix),
    row<Half(Half, Half, Half)>({VDivFixupF16, VDivFixupLegacyF16}, kFix),
    row<double(double, U32)>(VTrigPreopF64,
                             [](double angle, U32 segment) { return segmentOfTwoOverPi(angle, segment); }),
};
}  // namespace

std::span<const LaneOperation> divisionOperations() { return kOperations; }
}  // namespace swell::sim
