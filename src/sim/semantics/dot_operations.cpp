#include "sim/semantics/bits.h"
#include "sim/semantics/lane_operation.h"

namespace swell::sim {
namespace {
using enum Op;

/// `signs` has a bit for each source whose elements are signed.
I64 integerDot(U32 a, U32 b, unsigned elementBits, unsigned signs) {
  I64 sum = 0;
  for (unsigned offset = 0; offset < 32; offset += elementBits)
    sum += I64(extractField(a, offset, elementBits, signs & 1)) * I64(extractField(b, offset, elementBits, signs & 2));
  return sum;
}
template <unsigned ElementBits>
constexpr auto kSigned = [](U32 a, U32 b, I64 c) { return integerDot(a, b, ElementBits, 3) + c; };
template <unsigned ElementBits>
constexpr auto kUnsigned = [](U32 a, U32 b, I64 c) { return integerDot(a, b, ElementBits, 0) + c; };
template <unsigned ElementBits>
constexpr auto kEitherSign =
    [](U32 a, U32 b, I64 c, Context in) { return integerDot(a, b, ElementBits, in.negated) + c; };

double pairDot(U32 a, U32 b, float (*widen)(uint16_t)) {
  return double{widen(U16(a))} * widen(U16(b)) + double{widen(U16(a >> 16))} * widen(U16(b >> 16));
}
constexpr auto kHalves = [](U32 a, U32 b, double c) { return pairDot(a, b, halfToFloat) + c; };

template <ByteFloat A, ByteFloat B>
constexpr auto kByteFloats = [](U32 a, U32 b, double sum) {
  for (unsigned offset = 0; offset < 32; offset += 8)
    sum += double{byteFloatToFloat(uint8_t(a >> offset), A)} * byteFloatToFloat(uint8_t(b >> offset), B);
  return sum;
};
constexpr ByteFloat kFp8 = ByteFloat::Fp8Ocp, kBf8 = ByteFloat::Bf8Ocp;

constexpr LaneOperation kOperations[] = {
    row<Clampable<I32>(Pair, Pair, I32)>({VDot2I32I16, VDot2cI32I16}, kSigned<16>),
    row<Clampable<U32>(Pair, Pair, U32)>(VDot2U32U16, kUnsigned<16>),
    row<Clampable<I32>(Bytes, Bytes, I32)>({VDot4I32I8, VDot4cI32I8}, kSigned<8>),
    row<Clampable<U32>(Bytes, Bytes, U32)>(VDot4U32U8, kUnsigned<8>),
    row<Clampable<I32>(Bytes, Bytes, I32, Context)>(VDot4I32Iu8, kEitherSign<8>),
    row<Clampable<I32>(Bytes, Bytes, I32)>({VDot8I32I4, VDot8cI32I4}, kSigned<4>),
    row<Clampable<U32>(Bytes, Bytes, U32)>(VDot8U32U4, kUnsigned<4>),
    row<Clampable<I32>(Bytes, Bytes, I32, Context)>(VDot8I32Iu4, kEitherSign<4>),
    row<float(Pair, Pair, float)>({VDot2F32F16, VDot2cF32F16}, kHalves),
    row<Half(Pair, Pair, Half)>(VDot2F16F16, kHalves),
    row<float(Pair, Pair, float)>({VDot2F32Bf16, VDot2cF32Bf16},
                                  [](U32 a, U32 b, double c) { return pairDot(a, b, bf16ToFloat) + c; }),
    row<U16(Pair, Pair, U16)>(VDot2Bf16Bf16,
                              [](U32 a, U32 b, U16 c) { return toBf16(pairDot(a, b, bf16ToFloat) + bf16ToFloat(c)); }),
    row<float(Bytes, Bytes, float)>(VDot4F32Fp8Fp8, kByteFloats<kFp8, kFp8>),
    row<float(Bytes, Bytes, float)>(VDot4F32Fp8Bf8, kByteFloats<kFp8, kBf8>),
    row<float(Bytes, Bytes, float)>(VDot4F32Bf8Fp8, kByteFloats<kBf8, kFp8>),
    row<float(Bytes, Bytes, float)>(VDot4F32Bf8Bf8, kByteFloats<kBf8, kBf8>),
};
}  // namespace

std::span<const LaneOperation> dotOperations() { return kOperations; }
}  // namespace swell::sim
