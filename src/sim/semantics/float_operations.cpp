#include <numbers>

#include "sim/semantics/float_values.h"
#include "sim/semantics/lane_operation.h"

// An f16 sum or product is computed as a float, which has enough digits for the second rounding to be harmless.
// Transcendental results are correctly rounded, which is within the hardware's bound of one unit.
namespace swell::sim {
namespace {
using enum Op;
constexpr Denormals kFlushed = Denormals::Flushed, kMinMax = Denormals::AsMinMax;

constexpr auto kAdd = [](auto a, auto b) { return a + b; };
constexpr auto kSubtract = [](auto a, auto b) { return a - b; };
constexpr auto kSubtractReversed = [](auto a, auto b) { return b - a; };
constexpr auto kMultiply = [](auto a, auto b) { return a * b; };
constexpr auto kFma32 = [](float a, float b, float c) { return __builtin_fmaf(a, b, c); };
constexpr auto kFma64 = [](double a, double b, double c) { return __builtin_fma(a, b, c); };
constexpr auto kFloor = [](auto a) { return std::floor(a); };
constexpr auto kCeil = [](auto a) { return std::ceil(a); };
constexpr auto kTruncate = [](auto a) { return std::trunc(a); };
constexpr auto kRound = [](double a) { return roundToEven(a); };
constexpr auto kScale = [](double a, I32 exponent) { return std::ldexp(a, std::clamp(exponent, -4096, 4096)); };
constexpr auto kScaleNarrow = [](double a, I32 exponent) { return std::ldexp(a, std::clamp(exponent, -512, 512)); };
constexpr auto kReciprocal = [](double a) { return 1 / a; };
constexpr auto kRoot = [](double a) { return std::sqrt(a); };
constexpr auto kInverseRoot = [](double a) { return 1 / std::sqrt(a); };
constexpr auto kPower = [](double a) { return std::exp2(a); };
constexpr auto kLogarithm = [](double a) { return std::log2(a); };

constexpr auto kMantissa = [](double a) {
  int exponent = 0;
  return std::frexp(a, &exponent);
};
constexpr auto kExponent = [](double a) { return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0; };

/// Always below 1, though the subtraction may round up to it.
template <class Float>
Float fraction(Float value, Float belowOne) {
  const Float rest = value - std::floor(value);
  return rest > belowOne ? belowOne : rest;
}

/// The sine of `turns` full turns. Folding the argument first makes the zeros exact.
double sineOfTurns(double turns) {
  double folded = std::remainder(turns, 1.0);
  if (std::fabs(folded) > 0.25) folded = std::copysign(0.5, folded) - folded;
  return std::sin(2 * std::numbers::pi * folded);
}
constexpr auto kSine = [](double turns) { return sineOfTurns(turns); };
constexpr auto kCosine = [](double turns) { return sineOfTurns(0.25 - std::fabs(std::remainder(turns, 1.0))); };

constexpr auto kMin = [](auto a, auto b, Context in) { return pickNumber(a, b, false, in.quietsNaNs()); };
constexpr auto kMax = [](auto a, auto b, Context in) { return pickNumber(a, b, true, in.quietsNaNs()); };
constexpr auto kMin3 = [](float a, float b, float c, Context in) { return kMin(kMin(a, b, in), c, in); };
constexpr auto kMax3 = [](float a, float b, float c, Context in) { return kMax(kMax(a, b, in), c, in); };
constexpr auto kMinThenMax = [](float a, float b, float c, Context in) { return kMax(kMin(a, b, in), c, in); };
constexpr auto kMaxThenMin = [](float a, float b, float c, Context in) { return kMin(kMax(a, b, in), c, in); };
constexpr auto kMedian = [](float a, float b, float c, Context in) {
  if (std::isunordered(a, b) || std::isnan(c)) return kMin3(a, b, c, in);
  return kMax(kMin(a, b, in), kMaxThenMin(a, b, c, in), in);
};
constexpr auto kMinimum = [](auto a, auto b) { return pickOrNaN(a, b, false); };
constexpr auto kMaximum = [](auto a, auto b) { return pickOrNaN(a, b, true); };
constexpr auto kMinimum3 = [](float a, float b, float c) { return kMinimum(kMinimum(a, b), c); };
constexpr auto kMaximum3 = [](float a, float b, float c) { return kMaximum(kMaximum(a, b), c); };
constexpr auto kMinimumThenMaximum = [](float a, float b, float c) { return kMaximum(kMinimum(a, b), c); };
constexpr auto kMaximumThenMinimum = [](float a, float b, float c) { return kMinimum(kMaximum(a, b), c); };

float flushedBelow(float value, float leastNormal) {
  return std::fabs(value) < leastNormal ? std::copysign(0.0F, value) : value;
}
float flushed(float value) { return flushedBelow(value, std::numeric_limits<float>::min()); }
/// Direct3D 9's product, in which zero wins over infinity and NaN.
float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

/// The specular term of fixed-function lighting, before its exponential.
float lightingProduct(float a, float b, float c) {
  constexpr float kLeast = std::numeric_limits<float>::lowest();
  return b > kLeast && c > 0 ? legacyProduct(a, b) : kLeast;
}

struct CubeFace {
  float id, s, t, major;
};
CubeFace cubeFace(float x, float y, float z) {
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y))
    return z < 0 ? CubeFace{5, -x, -y, z} : CubeFace{4, x, -y, z};
  if (std::fabs(y) >= std::fabs(x)) return y < 0 ? CubeFace{3, x, -z, y} : CubeFace{2, x, z, y};
  return x < 0 ? CubeFace{1, z, -y, x} : CubeFace{0, -z, -y, x};
}

constexpr LaneOperation kOperations[] = {
    row<float(float, float)>({VAddF32, VPkAddF32, SAddF32}, kAdd),
    row<float(float, float)>({VSubF32, SSubF32}, kSubtract),
    row<float(float, float)>(VSubrevF32, kSubtractReversed),
    row<float(float, float)>({VMulF32, VPkMulF32, SMulF32}, kMultiply),
    row<float(float, float, float)>(
        {VFmaF32, VFmacF32, VFmamkF32, VFmaakF32, VPkFmaF32, SFmacF32, SFmamkF32, SFmaakF32}, kFma32),
    row<float(float, float, float)>(
        {VMadF32, VMacF32, VMadmkF32, VMadakF32}, [](float a, float b, float c) { return flushed(a * b) + c; },
        kFlushed),
    row<float(float, float)>(VMulLegacyF32, [](float a, float b) { return legacyProduct(a, b); }),
    row<float(float, float, float)>(
        VMadLegacyF32, [](float a, float b, float c) { return flushed(legacyProduct(a, b)) + c; }, kFlushed),
    row<float(float, float, float)>({VFmaLegacyF32, VFmacLegacyF32},
                                    [](float a, float b, float c) { return a == 0 || b == 0 ? c : kFma32(a, b, c); }),
    row<float(float, float, float)>(VMullitF32, [](float a, float b, float c) { return lightingProduct(a, b, c); }),
    row<double(double, double)>(VAddF64, kAdd),
    row<double(double, double)>(VMulF64, kMultiply),
    row<double(double, double, double)>({VFmaF64, VFmacF64}, kFma64),
    row<Half(Half, Half)>({VAddF16, VPkAddF16, SAddF16}, kAdd),
    row<Half(Half, Half)>({VSubF16, SSubF16}, kSubtract),
    row<Half(Half, Half)>(VSubrevF16, kSubtractReversed),
    row<Half(Half, Half)>({VMulF16, VPkMulF16, SMulF16}, kMultiply),
    row<Half(Half, Half, Half)>(
        {VFmaF16, VFmaLegacyF16, VFmacF16, VFmamkF16, VFmaakF16, VPkFmaF16, VPkFmacF16, SFmacF16},
        [](double a, double b, double c) { return a * b + c; }),
    row<Half(Half, Half, Half, Context)>(
        {VMadF16, VMadLegacyF16, VMacF16, VMadmkF16, VMadakF16},
        [](float a, float b, float c, Context in) {
          return flushedBelow(halfToFloat(in.roundToHalf(a * b)), 0x1p-14F) + c;
        },
        kFlushed),
    row<float(Mixed, Mixed, Mixed)>(VFmaMixF32, kFma32),
    row<Half(Mixed, Mixed, Mixed)>({VFmaMixloF16, VFmaMixhiF16}, kFma32),

    row<float(float, float, Context)>({VMinF32, SMinF32}, kMin, kMinMax),
    row<float(float, float, Context)>({VMaxF32, SMaxF32}, kMax, kMinMax),
    row<double(double, double, Context)>(VMinF64, kMin, kMinMax),
    row<double(double, double, Context)>(VMaxF64, kMax, kMinMax),
    row<Half(Half, Half, Context)>({VMinF16, VPkMinF16, SMinF16}, kMin, kMinMax),
    row<Half(Half, Half, Context)>({VMaxF16, VPkMaxF16, SMaxF16}, kMax, kMinMax),
    row<float(float, float, float, Context)>(VMin3F32, kMin3, kMinMax),
    row<float(float, float, float, Context)>(VMax3F32, kMax3, kMinMax),
    row<float(float, float, float, Context)>(VMed3F32, kMedian, kMinMax),
    row<float(float, float, float, Context)>(VMinmaxF32, kMinThenMax),
    row<float(float, float, float, Context)>(VMaxminF32, kMaxThenMin),
    row<Half(Half, Half, Half, Context)>(VMin3F16, kMin3),
    row<Half(Half, Half, Half, Context)>(VMax3F16, kMax3),
    row<Half(Half, Half, Half, Context)>(VMed3F16, kMedian),
    row<Half(Half, Half, Half, Context)>(VMinmaxF16, kMinThenMax),
    row<Half(Half, Half, Half, Context)>(VMaxminF16, kMaxThenMin),
    row<float(float, float)>({VMinimumF32, SMinimumF32}, kMinimum),
    row<float(float, float)>({VMaximumF32, SMaximumF32}, kMaximum),
    row<double(double, double)>(VMinimumF64, kMinimum),
    row<double(double, double)>(VMaximumF64, kMaximum),
    row<Half(Half, Half)>({VMinimumF16, VPkMinimumF16, SMinimumF16}, kMinimum),
    row<Half(Half, Half)>({VMaximumF16, VPkMaximumF16, SMaximumF16}, kMaximum),
    row<float(float, float, float)>(VMinimum3F32, kMinimum3),
    row<float(float, float, float)>(VMaximum3F32, kMaximum3),
    row<float(float, float, float)>(VMinimummaximumF32, kMinimumThenMaximum),
    row<float(float, float, float)>(VMaximumminimumF32, kMaximumThenMinimum),
    row<Half(Half, Half, Half)>({VMinimum3F16, VPkMinimum3F16}, kMinimum3),
    row<Half(Half, Half, Half)>({VMaximum3F16, VPkMaximum3F16}, kMaximum3),
    row<Half(Half, Half, Half)>(VMinimummaximumF16, kMinimumThenMaximum),
    row<Half(Half, Half, Half)>(VMaximumminimumF16, kMaximumThenMinimum),

    row<float(float)>({VFloorF32, SFloorF32}, kFloor),
    row<float(float)>({VCeilF32, SCeilF32}, kCeil),
    row<float(float)>({VTruncF32, STruncF32}, kTruncate),
    row<float(float)>({VRndneF32, SRndneF32}, kRound),
    row<float(float)>(VFractF32, [](float a) { return fraction(a, 1 - 0x1p-24F); }),
    row<float(float)>(VFrexpMantF32, kMantissa),
    row<I32(float)>(VFrexpExpI32F32, kExponent),
    row<float(float, I32)>(VLdexpF32, kScaleNarrow),
    row<double(double)>(VFloorF64, kFloor),
    row<double(double)>(VCeilF64, kCeil),
    row<double(double)>(VTruncF64, kTruncate),
    row<double(double)>(VRndneF64, kRound),
    row<double(double)>(VFractF64, [](double a) { return fraction(a, 1 - 0x1p-53); }),
    row<double(double)>(VFrexpMantF64, kMantissa),
    row<I32(double)>(VFrexpExpI32F64, kExponent),
    row<double(double, I32)>(VLdexpF64, kScale),
    row<Half(Half)>({VFloorF16, SFloorF16}, kFloor),
    row<Half(Half)>({VCeilF16, SCeilF16}, kCeil),
    row<Half(Half)>({VTruncF16, STruncF16}, kTruncate),
    row<Half(Half)>({VRndneF16, SRndneF16}, kRound),
    row<Half(Half)>(VFractF16, [](float a) { return fraction(a, 1 - 0x1p-11F); }),
    row<Half(Half)>(VFrexpMantF16, kMantissa),
    row<I16(Half)>(VFrexpExpI16F16, kExponent),
    row<Half(Half, I16)>(VLdexpF16, kScaleNarrow),

    row<float(float)>({VRcpF32, VRcpIflagF32, VSRcpF32}, kReciprocal, kFlushed),
    row<float(float)>({VSqrtF32, VSSqrtF32}, kRoot, kFlushed),
    row<float(float)>({VRsqF32, VSRsqF32}, kInverseRoot, kFlushed),
    row<float(float)>({VExpF32, VExpLegacyF32, VSExpF32}, kPower, kFlushed),
    row<float(float)>({VLogF32, VLogLegacyF32, VSLogF32}, kLogarithm, kFlushed),
    row<float(float)>(VSinF32, kSine),
    row<float(float)>(VCosF32, kCosine),
    row<double(double)>(VRcpF64, kReciprocal),
    row<double(double)>(VSqrtF64, kRoot),
    row<double(double)>(VRsqF64, kInverseRoot),
    row<Half(Half)>({VRcpF16, VSRcpF16}, kReciprocal),
    row<Half(Half)>({VSqrtF16, VSSqrtF16}, kRoot),
    row<Half(Half)>({VRsqF16, VSRsqF16}, kInverseRoot),
    row<Half(Half)>({VExpF16, VSExpF16}, kPower),
    row<Half(Half)>({VLogF16, VSLogF16}, kLogarithm),
    row<Half(Half)>(VSinF16, kSine),
    row<Half(Half)>(VCosF16, kCosine),

    row<float(float, float, float)>(VCubeidF32, [](float x, float y, float z) { return cubeFace(x, y, z).id; }),
    row<float(float, float, float)>(VCubescF32, [](float x, float y, float z) { return cubeFace(x, y, z).s; }),
    row<float(float, float, float)>(VCubetcF32, [](float x, float y, float z) { return cubeFace(x, y, z).t; }),
    row<float(float, float, float)>(VCubemaF32, [](float x, float y, float z) { return 2 * cubeFace(x, y, z).major; }),
};
}  // namespace

std::span<const LaneOperation> floatOperations() { return kOperations; }
}  // namespace swell::sim
