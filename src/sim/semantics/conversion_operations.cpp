#include "sim/semantics/bits.h"
#include "sim/semantics/float_values.h"
#include "sim/semantics/lane_operation.h"

namespace swell::sim {
namespace {
using enum Op;

constexpr auto kSame = [](auto a) { return a; };
template <class Integer>
constexpr auto kTruncated = [](double a) { return toInteger<Integer>(a); };
template <unsigned Byte>
constexpr auto kByte = [](U32 a) { return a >> 8 * Byte & 0xff; };

template <class Element>
U32 pack(Element low, Element high) {
  return U32{U16(low)} | U32{U16(high)} << 16;
}

template <class Integer>
Integer normalised(double value) {
  constexpr double kLeast = std::is_signed_v<Integer> ? -1 : 0;
  return toInteger<Integer>(roundToEven(std::clamp(value, kLeast, 1.0) * std::numeric_limits<Integer>::max()));
}
template <class Integer>
constexpr auto kPackNormalised =
    [](double a, double b) { return pack(normalised<Integer>(a), normalised<Integer>(b)); };
template <class Integer>
constexpr auto kPackSaturated = [](double a, double b) { return pack(toInteger<Integer>(a), toInteger<Integer>(b)); };

U16 flushedByMode(U16 half, Mode mode) { return mode.flushesResults(false) && !(half & 0x7c00) ? half & 0x8000 : half; }
U32 withByte(U32 dword, unsigned place, uint8_t byte) {
  return (dword & ~(0xffU << 8 * place)) | U32{byte} << 8 * place;
}

template <bool IsBf8>
struct ByteFloats {
  static ByteFloat format(Context in) { return static_cast<ByteFloat>(2 * in.hasOcpFp8 + IsBf8); }
  static float widen(U32 byte, Context in) { return byteFloatToFloat(uint8_t(byte), format(in)); }
  static uint8_t narrow(float value, Rounding rounding, Context in) {
    return toByteFloat(value, format(in), rounding, in.mode.has(Mode::kSaturatesF16));
  }

  static constexpr auto kWidenOne = [](U32 a, Context in) { return widen(a >> 8 * in.byteSelect, in); };
  static constexpr auto kWidenTwo = [](U32 a, Context in) {
    return std::bit_cast<U32>(widen(a, in)) | U64{std::bit_cast<U32>(widen(a >> 8, in))} << 32;
  };
  static constexpr auto kNarrowTwo = [](float a, float b, Context in) {
    return narrow(a, Rounding::NearestEven, in) | narrow(b, Rounding::NearestEven, in) << 8;
  };
  /// Random bits are added below the last digit that stays, and the rest is cut off.
  static constexpr auto kNarrowAtRandom = [](float a, U32 random, U32 old, Context in) {
    const float nudged =
        std::isfinite(a) ? std::bit_cast<float>(std::bit_cast<U32>(a) + (random >> (IsBf8 ? 11 : 12))) : a;
    return withByte(old, in.byteSelect, narrow(nudged, Rounding::TowardZero, in));
  };
};
using Fp8 = ByteFloats<false>;
using Bf8 = ByteFloats<true>;

constexpr LaneOperation kOperations[] = {
    row<float(I32)>({VCvtF32I32, SCvtF32I32}, kSame),
    row<float(U32)>({VCvtF32U32, SCvtF32U32}, kSame),
    row<double(I32)>(VCvtF64I32, kSame),
    row<double(U32)>(VCvtF64U32, kSame),
    row<Half(I16)>(VCvtF16I16, kSame),
    row<Half(U16)>(VCvtF16U16, kSame),
    row<I32(I16)>(VCvtI32I16, kSame),
    row<U32(U16)>(VCvtU32U16, kSame),
    row<float(double)>(VCvtF32F64, kSame),
    row<double(float)>(VCvtF64F32, kSame),
    row<Half(float)>({VCvtF16F32, SCvtF16F32}, kSame),
    row<float(Half)>({VCvtF32F16, SCvtF32F16, SCvtHiF32F16}, [](float a) { return std::isnan(a) ? quieted(a) : a; }),
    row<float(U32)>(VCvtF32Ubyte0, kByte<0>),
    row<float(U32)>(VCvtF32Ubyte1, kByte<1>),
    row<float(U32)>(VCvtF32Ubyte2, kByte<2>),
    row<float(U32)>(VCvtF32Ubyte3, kByte<3>),
    row<float(U32)>(VCvtOffF32I4, [](U32 a) { return float(signExtend(a, 4)) / 16; }),

    row<I32(float)>({VCvtI32F32, SCvtI32F32}, kTruncated<I32>),
    row<U32(float)>({VCvtU32F32, SCvtU32F32}, kTruncated<U32>),
    row<I32(double)>(VCvtI32F64, kTruncated<I32>),
    row<U32(double)>(VCvtU32F64, kTruncated<U32>),
    row<I16(Half)>(VCvtI16F16, kTruncated<I16>),
    row<U16(Half)>(VCvtU16F16, kTruncated<U16>),
    row<I32(float)>(VCvtFlrI32F32, [](double a) { return toInteger<I32>(std::floor(a)); }),
    row<I32(float)>(VCvtRpiI32F32, [](double a) { return toInteger<I32>(std::floor(a + 0.5)); }),
    row<I16(Half)>(VCvtNormI16F16, [](double a) { return normalised<I16>(a); }),
    row<U16(Half)>(VCvtNormU16F16, [](double a) { return normalised<U16>(a); }),

    row<U32(U16, U16, Context)>(
        VPackB32F16,
        [](U16 a, U16 b, Context in) { return pack(flushedByMode(a, in.mode), flushedByMode(b, in.mode)); }),
    row<U32(float, float, Context)>({VCvtPkrtzF16F32, SCvtPkRtzF16F32},
                                    [](float a, float b, Context in) {
                                      return pack(flushedByMode(toHalf(a, Rounding::TowardZero), in.mode),
                                                  flushedByMode(toHalf(b, Rounding::TowardZero), in.mode));
                                    }),
    row<U32(float, float, Context)>(VCvtPkF16F32,
                                    [](float a, float b, Context in) {
                                      return pack(flushedByMode(toHalf(a), in.mode), flushedByMode(toHalf(b), in.mode));
                                    }),
    row<U32(float, float)>(VCvtPkBf16F32, [](float a, float b) { return pack(toBf16(a), toBf16(b)); }),
    row<float(U16)>(VCvtF32Bf16, [](U16 a) { return bf16ToFloat(a); }),
    row<U32(float, float)>(VCvtPknormI16F32, kPackNormalised<I16>),
    row<U32(float, float)>(VCvtPknormU16F32, kPackNormalised<U16>),
    row<U32(Half, Half)>(VCvtPknormI16F16, kPackNormalised<I16>),
    row<U32(Half, Half)>(VCvtPknormU16F16, kPackNormalised<U16>),
    row<U32(I32, I32)>(VCvtPkI16I32, kPackSaturated<I16>),
    row<U32(U32, U32)>(VCvtPkU16U32, kPackSaturated<U16>),
    row<U32(float, float)>(VCvtPkI16F32, kPackSaturated<I16>),
    row<U32(float, float)>(VCvtPkU16F32, kPackSaturated<U16>),
    row<U32(float, U32, U32)>(
        {VCvtPkU8F32, VCvtPkaccumU8F32},
        [](float a, U32 place, U32 old) { return withByte(old, place & 3, toInteger<uint8_t>(std::nearbyint(a))); }),
    row<U16(U32)>(VSatPkU8I16,
                  [](U32 a) { return toInteger<uint8_t>(I16(a)) | toInteger<uint8_t>(I16(a >> 16)) << 8; }),

    row<float(Bytes, Context)>(VCvtF32Fp8, Fp8::kWidenOne),
    row<float(Bytes, Context)>(VCvtF32Bf8, Bf8::kWidenOne),
    row<U64(U16, Context)>(VCvtPkF32Fp8, Fp8::kWidenTwo),
    row<U64(U16, Context)>(VCvtPkF32Bf8, Bf8::kWidenTwo),
    row<U16(float, float, Context)>(VCvtPkFp8F32, Fp8::kNarrowTwo),
    row<U16(float, float, Context)>(VCvtPkBf8F32, Bf8::kNarrowTwo),
    row<U32(float, U32, Bytes, Context)>(VCvtSrFp8F32, Fp8::kNarrowAtRandom),
    row<U32(float, U32, Bytes, Context)>(VCvtSrBf8F32, Bf8::kNarrowAtRandom),
};
}  // namespace

std::span<const LaneOperation> conversionOperations() { return kOperations; }
}  // namespace swell::sim
