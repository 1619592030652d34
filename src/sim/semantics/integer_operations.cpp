#include <algorithm>
#include "sim/semantics/bits.h"
#include "sim/semantics/lane_operation.h"

namespace swell::sim {
namespace {
using enum Op;

constexpr auto kCopy = [](auto a) { return a; };
constexpr auto kNot = [](U32 a) { return ~a; };
constexpr auto kAnd = [](U32 a, U32 b) { return a & b; };
constexpr auto kOr = [](U32 a, U32 b) { return a | b; };
constexpr auto kXor = [](U32 a, U32 b) { return a ^ b; };
constexpr auto kSelect = [](U32 a, U32 b, bool takesSecond) { return takesSecond ? b : a; };
constexpr auto kAdd = [](I64 a, I64 b) { return a + b; };
constexpr auto kSubtract = [](I64 a, I64 b) { return a - b; };
constexpr auto kSubtractReversed = [](I64 a, I64 b) { return b - a; };
constexpr auto kMultiplyAdd = [](I64 a, I64 b, I64 c) { return a * b + c; };
constexpr auto kShiftLeft = [](U32 amount, auto value) { return U64{value} << (amount & (8 * sizeof value - 1)); };
constexpr auto kShiftRight = [](U32 amount, auto value) { return value >> (amount & (8 * sizeof value - 1)); };
constexpr auto kMin = [](auto a, auto b) { return std::min(a, b); };
constexpr auto kMax = [](auto a, auto b) { return std::max(a, b); };
constexpr auto kMin3 = [](auto a, auto b, auto c) { return kMin(kMin(a, b), c); };
constexpr auto kMax3 = [](auto a, auto b, auto c) { return kMax(kMax(a, b), c); };
constexpr auto kMedian = [](auto a, auto b, auto c) { return kMax(kMin(a, b), kMin(kMax(a, b), c)); };
constexpr auto kMinThenMax = [](auto a, auto b, auto c) { return kMax(kMin(a, b), c); };
constexpr auto kMaxThenMin = [](auto a, auto b, auto c) { return kMin(kMax(a, b), c); };

// The flag is the first bit of the exact result that does not fit. A wider type would say so more simply, but takes
// several times as long.
constexpr auto kAddCarrying = [](U32 a, U32 b, U32 carry, Context in) {
  const U32 sum = a + b + carry;
  const bool carries = ((a & b) | ((a | b) & ~sum)) >> 31;
  return Flagged<U32>{in.clamps && carries ? UINT32_MAX : sum, carries};
};
constexpr auto kBorrowing = [](U32 a, U32 b, U32 borrow, Context in) {
  const U32 difference = a - b - borrow;
  const bool borrows = ((~a & b) | ((~a | b) & difference)) >> 31;
  return Flagged<U32>{in.clamps && borrows ? 0 : difference, borrows};
};
constexpr auto kUnsignedWideMultiplyAdd = [](U64 a, U64 b, U64 c, Context in) {
  const U64 sum = a * b + c;
  return Flagged<U64>{in.clamps && sum < c ? UINT64_MAX : sum, sum < c};
};
constexpr auto kSignedWideMultiplyAdd = [](I64 a, I64 b, I64 c, Context in) {
  const I64 product = a * b, sum = I64(U64(product) + U64(c));
  const bool overflows = ((product ^ sum) & (c ^ sum)) < 0, isNegative = (sum < 0) != overflows;
  const I64 limit = isNegative ? INT64_MIN : INT64_MAX;
  return Flagged<I64>{in.clamps && overflows ? limit : sum, isNegative};
};

I64 signed24(U32 value) { return signExtend(value, 24); }
I64 unsigned24(U32 value) { return value & 0xffffff; }
U64 concatenate(U32 high, U32 low) { return U64{high} << 32 | low; }

/// The sum of the absolute differences of the elements. With `masks`, an element of `b` that is zero does not count.
I64 sumOfDifferences(U32 a, U32 b, unsigned elementBits, bool masks = false) {
  I64 sum = 0;
  for (unsigned offset = 0; offset < 32; offset += elementBits) {
    const auto x = I64(extractField(a, offset, elementBits, false)),
               y = I64(extractField(b, offset, elementBits, false));
    if (y || !masks) sum += x > y ? x - y : y - x;
  }
  return sum;
}

U64 slidingDifferences(U64 window, U32 reference, U64 sums, bool masks) {
  U64 result = 0;
  for (unsigned step = 0; step < 4; ++step)
    result |= U64{U16(U64(sumOfDifferences(U32(window >> 8 * step), reference, 8, masks)) + (sums >> 16 * step))}
              << 16 * step;
  return result;
}

U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  const U64 bytes = concatenate(high, low);
  U32 result = 0;
  for (unsigned offset = 0; offset < 32; offset += 8) {
    const unsigned selector = selectors >> offset & 0xff;
    // 8 to 11 spread the sign of a 16-bit element, 12 is zero, and the rest are all ones.
    const U64 byte = selector < 8    ? bytes >> 8 * selector
                     : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                     : -U64{selector > 12};
    result |= U32(byte & 0xff) << offset;
  }
  return result;
}

/// A bit for each of the four shader engines that a rectangle of screen tiles touches. From the lowest, the pairs of
/// bits are its last x, last y, first x and first y, and the pattern repeats every four tiles.
U32 enginesUnder(U32 corners) {
  U32 engines = 0;
  for (U32 across = 0; across <= ((corners - (corners >> 4)) & 3); ++across) {
    for (U32 down = 0; down <= (((corners >> 2) - (corners >> 6)) & 3); ++down) {
      const U32 x = (corners >> 4) + across, y = (corners >> 6) + down;
      engines |= 1U << (((x ^ y >> 1) & 1) | ((y ^ x >> 1) & 1) << 1);
    }
  }
  return engines;
}

U32 averageBytes(U32 a, U32 b, U32 roundsUp) {
  U32 result = 0;
  for (unsigned offset = 0; offset < 32; offset += 8)
    result |= ((a >> offset & 0xff) + (b >> offset & 0xff) + (roundsUp >> offset & 1)) / 2 << offset;
  return result;
}

constexpr auto kByTruthTable = [](U32 a, U32 b, U32 c, Context in) {
  U32 result = 0;
  for (unsigned entry = 0; entry < 8; ++entry)
    if (in.truthTable >> entry & 1) result |= (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
  return result;
};
template <int Least, int Most>
constexpr auto kShiftedBytes = [](I32 a, I32 b, U32 amount) {
  return uint8_t(std::clamp(a >> amount % 32, Least, Most)) | uint8_t(std::clamp(b >> amount % 32, Least, Most)) << 8;
};

constexpr LaneOperation kOperations[] = {
    row<U32(U32, U32, U32, Context)>(VBitop3B32, kByTruthTable),
    row<U16(U16, U16, U16, Context)>(VBitop3B16, kByTruthTable),
    row<U16(I32, I32, U32)>(VAshrPkI8I32, kShiftedBytes<-128, 127>),
    row<U16(I32, I32, U32)>(VAshrPkU8I32, kShiftedBytes<0, 255>),
    row<U32(U32)>(VPrngB32, [](U32 state) { return nextRandom(state); }),
    row<U32(U32)>({VMovB32, VPkMovB32, VAccvgprReadB32, VAccvgprWriteB32, VAccvgprMovB32}, kCopy),
    row<U32(U32)>({VMovreldB32, VMovrelsB32, VMovrelsdB32, VMovrelsd2B32}, kCopy),
    row<U16(U16)>(VMovB16, kCopy),
    row<U64(U64)>(VMovB64, kCopy),
    row<U32(U32, U32, bool)>(VCndmaskB32, kSelect),
    row<U16(U16, U16, bool)>(VCndmaskB16, kSelect),

    row<Clampable<U32>(U32, U32)>(VAddU32, kAdd),
    row<Clampable<U32>(U32, U32)>(VSubU32, kSubtract),
    row<Clampable<U32>(U32, U32)>(VSubrevU32, kSubtractReversed),
    row<Clampable<I32>(I32, I32)>(VAddI32, kAdd),
    row<Clampable<I32>(I32, I32)>(VSubI32, kSubtract),
    row<Clampable<U16>(U16, U16)>({VAddU16, VPkAddU16}, kAdd),
    row<Clampable<U16>(U16, U16)>({VSubU16, VPkSubU16}, kSubtract),
    row<Clampable<U16>(U16, U16)>(VSubrevU16, kSubtractReversed),
    row<Clampable<I16>(I16, I16)>({VAddI16, VPkAddI16}, kAdd),
    row<Clampable<I16>(I16, I16)>({VSubI16, VPkSubI16}, kSubtract),
    row<Flagged<U32>(U32, U32, Context)>(VAddCoU32, [](U32 a, U32 b, Context in) { return kAddCarrying(a, b, 0, in); }),
    row<Flagged<U32>(U32, U32, Context)>(VSubCoU32, [](U32 a, U32 b, Context in) { return kBorrowing(a, b, 0, in); }),
    row<Flagged<U32>(U32, U32, Context)>(VSubrevCoU32,
                                         [](U32 a, U32 b, Context in) { return kBorrowing(b, a, 0, in); }),
    row<Flagged<U32>(U32, U32, bool, Context)>(VAddcU32, kAddCarrying),
    row<Flagged<U32>(U32, U32, bool, Context)>(VSubbU32, kBorrowing),
    row<Flagged<U32>(U32, U32, bool, Context)>(
        VSubbrevU32, [](U32 a, U32 b, U32 borrow, Context in) { return kBorrowing(b, a, borrow, in); }),
    row<U32(U32, U32, U32)>(VAdd3U32, [](U32 a, U32 b, U32 c) { return a + b + c; }),
    row<U32(U32, U32, U32)>(VXadU32, [](U32 a, U32 b, U32 c) { return (a ^ b) + c; }),
    row<U32(U32, U32, U32)>(VLshlAddU32, [](U32 a, U32 b, U32 c) { return (a << (b & 31)) + c; }),
    row<U32(U32, U32, U32)>(VAddLshlU32, [](U32 a, U32 b, U32 c) { return (a + b) << (c & 31); }),
    // The hardware shifts by at most 4, and treats 5 to 7 as 0.
    row<U64(U64, U32, U64)>(VLshlAddU64, [](U64 a, U32 b, U64 c) { return (a << ((b & 7) > 4 ? 0 : b & 7)) + c; }),

    row<U32(U32, U32)>(VMulLoU32, [](U32 a, U32 b) { return a * b; }),
    row<U16(U16, U16)>({VMulLoU16, VPkMulLoU16}, [](U32 a, U32 b) { return a * b; }),
    row<U32(U32, U32)>(VMulHiU32, [](U64 a, U64 b) { return a * b >> 32; }),
    row<I32(I32, I32)>(VMulHiI32, [](I64 a, I64 b) { return a * b >> 32; }),
    row<Clampable<U32>(U32, U32)>(VMulU32U24, [](U32 a, U32 b) { return unsigned24(a) * unsigned24(b); }),
    row<Clampable<I32>(U32, U32)>(VMulI32I24, [](U32 a, U32 b) { return signed24(a) * signed24(b); }),
    row<U32(U32, U32)>(VMulHiU32U24, [](U32 a, U32 b) { return unsigned24(a) * unsigned24(b) >> 32; }),
    row<I32(U32, U32)>(VMulHiI32I24, [](U32 a, U32 b) { return signed24(a) * signed24(b) >> 32; }),
    row<Clampable<U32>(U32, U32, U32)>(VMadU32U24,
                                       [](U32 a, U32 b, U32 c) { return unsigned24(a) * unsigned24(b) + c; }),
    row<Clampable<I32>(U32, U32, I32)>(VMadI32I24, [](U32 a, U32 b, I32 c) { return signed24(a) * signed24(b) + c; }),
    row<Clampable<U16>(U16, U16, U16)>({VMadU16, VMadLegacyU16, VPkMadU16}, kMultiplyAdd),
    row<Clampable<I16>(I16, I16, I16)>({VMadI16, VMadLegacyI16, VPkMadI16}, kMultiplyAdd),
    row<Clampable<U32>(U16, U16, U32)>(VMadU32U16, kMultiplyAdd),
    row<Clampable<I32>(I16, I16, I32)>(VMadI32I16, kMultiplyAdd),
    row<Flagged<U64>(U32, U32, U64, Context)>(VMadU64U32, kUnsignedWideMultiplyAdd),
    row<Flagged<I64>(I32, I32, I64, Context)>(VMadI64I32, kSignedWideMultiplyAdd),

    row<U32(U32)>(VNotB32, kNot),
    row<U16(U16)>(VNotB16, kNot),
    row<U32(U32, U32)>(VAndB32, kAnd),
    row<U16(U16, U16)>(VAndB16, kAnd),
    row<U32(U32, U32)>(VOrB32, kOr),
    row<U16(U16, U16)>(VOrB16, kOr),
    row<U32(U32, U32)>(VXorB32, kXor),
    row<U16(U16, U16)>(VXorB16, kXor),
    row<U32(U32, U32)>(VXnorB32, [](U32 a, U32 b) { return ~(a ^ b); }),
    row<U32(U32, U32, U32)>(VOr3B32, [](U32 a, U32 b, U32 c) { return a | b | c; }),
    row<U32(U32, U32, U32)>(VXor3B32, [](U32 a, U32 b, U32 c) { return a ^ b ^ c; }),
    row<U32(U32, U32, U32)>(VAndOrB32, [](U32 a, U32 b, U32 c) { return (a & b) | c; }),
    row<U32(U32, U32, U32)>(VLshlOrB32, [](U32 a, U32 b, U32 c) { return a << (b & 31) | c; }),
    row<U32(U32, U32, U32)>(VBfiB32, [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); }),

    row<U16(U16, U16)>({VLshlrevB16, VPkLshlrevB16}, kShiftLeft),
    row<U16(U16, U16)>({VLshrrevB16, VPkLshrrevB16}, kShiftRight),
    row<I16(U16, I16)>({VAshrrevI16, VPkAshrrevI16}, kShiftRight),
    row<U32(U32, U32)>(VLshlrevB32, kShiftLeft),
    row<U32(U32, U32)>(VLshrrevB32, kShiftRight),
    row<I32(U32, I32)>(VAshrrevI32, kShiftRight),
    row<U64(U32, U64)>(VLshlrevB64, kShiftLeft),
    row<U64(U32, U64)>(VLshrrevB64, kShiftRight),
    row<I64(U32, I64)>(VAshrrevI64, kShiftRight),
    row<U32(U32, U32, U16)>(VAlignbitB32, [](U32 a, U32 b, U32 c) { return concatenate(a, b) >> (c & 31); }),
    row<U32(U32, U32, U16)>(VAlignbyteB32, [](U32 a, U32 b, U32 c) { return concatenate(a, b) >> 8 * (c & 3); }),
    row<U32(U32, U32, U32)>(VBfeU32, [](U32 a, U32 b, U32 c) { return extractField(a, b & 31, c & 31, false); }),
    row<I32(I32, U32, U32)>(VBfeI32, [](I64 a, U32 b, U32 c) { return extractField(U64(a), b & 31, c & 31, true); }),
    row<U32(U32, U32)>(VBfmB32, [](U32 a, U32 b) { return lowBits(a & 31) << (b & 31); }),
    row<U32(U32, U32, U32)>(VPermB32, [](U32 a, U32 b, U32 c) { return permuteBytes(a, b, c); }),
    row<U32(U32)>(VBfrevB32, [](U32 a) { return reverseBits(a, 32); }),
    row<U32(U32)>(VFfblB32, [](U32 a) { return lowestOne(a); }),
    row<U32(U32)>(VFfbhU32, [](U32 a) { return zerosAboveHighestOne(a, 32); }),
    row<U32(I32)>(VFfbhI32, [](I32 a) { return bitsEqualToSign(a, 32); }),
    row<U32(U32, U32)>(VBcntU32B32, [](U32 a, U32 b) { return U32(std::popcount(a)) + b; }),
    row<U32(U32, U32, Context)>(VMbcntLoU32B32,
                                [](U32 a, U32 b, Context in) { return U32(std::popcount(a & lowBits(in.lane))) + b; }),
    row<U32(U32, U32, Context)>(
        VMbcntHiU32B32, [](U32 a, U32 b, Context in) { return U32(std::popcount(a & lowBits(in.lane) >> 32)) + b; }),

    row<U32(U32, U32)>(VMinU32, kMin),
    row<I32(I32, I32)>(VMinI32, kMin),
    row<U16(U16, U16)>({VMinU16, VPkMinU16}, kMin),
    row<I16(I16, I16)>({VMinI16, VPkMinI16}, kMin),
    row<U32(U32, U32)>(VMaxU32, kMax),
    row<I32(I32, I32)>(VMaxI32, kMax),
    row<U16(U16, U16)>({VMaxU16, VPkMaxU16}, kMax),
    row<I16(I16, I16)>({VMaxI16, VPkMaxI16}, kMax),
    row<U32(U32, U32, U32)>(VMin3U32, kMin3),
    row<I32(I32, I32, I32)>(VMin3I32, kMin3),
    row<U16(U16, U16, U16)>(VMin3U16, kMin3),
    row<I16(I16, I16, I16)>(VMin3I16, kMin3),
    row<U32(U32, U32, U32)>(VMax3U32, kMax3),
    row<I32(I32, I32, I32)>(VMax3I32, kMax3),
    row<U16(U16, U16, U16)>(VMax3U16, kMax3),
    row<I16(I16, I16, I16)>(VMax3I16, kMax3),
    row<U32(U32, U32, U32)>(VMed3U32, kMedian),
    row<I32(I32, I32, I32)>(VMed3I32, kMedian),
    row<U16(U16, U16, U16)>(VMed3U16, kMedian),
    row<I16(I16, I16, I16)>(VMed3I16, kMedian),
    row<U32(U32, U32, U32)>(VMinmaxU32, kMinThenMax),
    row<I32(I32, I32, I32)>(VMinmaxI32, kMinThenMax),
    row<U32(U32, U32, U32)>(VMaxminU32, kMaxThenMin),
    row<I32(I32, I32, I32)>(VMaxminI32, kMaxThenMin),

    row<U32(U32, U32, U32)>(VLerpU8, [](U32 a, U32 b, U32 c) { return averageBytes(a, b, c); }),
    row<Clampable<U32>(U32, U32, U32)>(VSadU8, [](U32 a, U32 b, U32 c) { return sumOfDifferences(a, b, 8) + c; }),
    row<Clampable<U32>(U32, U32, U32)>(VSadHiU8,
                                       [](U32 a, U32 b, U32 c) { return (sumOfDifferences(a, b, 8) << 16) + c; }),
    row<Clampable<U32>(U32, U32, U32)>(VSadU16, [](U32 a, U32 b, U32 c) { return sumOfDifferences(a, b, 16) + c; }),
    row<Clampable<U32>(U32, U32, U32)>(VSadU32, [](U32 a, U32 b, U32 c) { return sumOfDifferences(a, b, 32) + c; }),
    row<Clampable<U32>(U32, U32, U32)>({VMsadU8, VMqsadU32U8},
                                       [](U32 a, U32 b, U32 c) { return sumOfDifferences(a, b, 8, true) + c; }),
    row<U64(U64, U32, U64)>(VQsadPkU16U8, [](U64 a, U32 b, U64 c) { return slidingDifferences(a, b, c, false); }),
    row<U64(U64, U32, U64)>(VMqsadPkU16U8, [](U64 a, U32 b, U64 c) { return slidingDifferences(a, b, c, true); }),
    row<U32(U32)>(VScreenPartition4seB32, [](U32 a) { return enginesUnder(a); }),
};
}  // namespace

std::span<const LaneOperation> integerOperations() { return kOperations; }
}  // namespace swell::sim
