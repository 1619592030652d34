#include "isa/buffer_descriptor.h"

#include <algorithm>

namespace swell {
namespace {
constexpr uint8_t kFixedPoint = 0x3f, kAll = 0xbf, kWords = 0xb0, kFloat = 0x80, kNotScaled = 0x33;
/// For each data format, a bit for each number format that goes with it. From gfx10 on, a code counts these pairs.
constexpr uint8_t kGfx10Pairs[] = {0,           kFixedPoint, kAll,        kFixedPoint, kWords, kAll,   kAll,  kAll,
                                   kFixedPoint, kFixedPoint, kFixedPoint, kWords,      kAll,   kWords, kWords};
constexpr uint8_t kGfx11Pairs[] = {0,          kFixedPoint, kAll,        kFixedPoint, kWords, kAll,   kFloat, kFloat,
                                   kNotScaled, kFixedPoint, kFixedPoint, kWords,      kAll,   kWords, kWords};
}  // namespace

BufferFormatCode splitBufferFormat(unsigned code, const Target& target) {
  const bool countsPairs = target.generation >= Generation::Gfx10;
  const auto& pairs = target.generation == Generation::Gfx10 ? kGfx10Pairs : kGfx11Pairs;
  unsigned count = 0;
  for (uint8_t data = 1; data < std::size(pairs); ++data)
    for (uint8_t number = 0; number < 8; ++number) {
      if (!(pairs[data] >> number & 1)) continue;
      const unsigned codeOfPair = countsPairs ? ++count : data | unsigned{number} << 4;
      if (code == codeOfPair) return {data, number};
    }
  return {};
}

uint32_t rawBufferFlags(const Target& target) { return target.generation >= Generation::Gfx10 ? 0x31016fac : 0x27fac; }

uint32_t scratchBufferFlags(const Target& target) {
  const uint32_t lanes = (target.waveSize == 64 ? 3U : 2U) << 21 | 1U << 23;
  if (target.generation >= Generation::Gfx10) return lanes | 0x21016fac;
  return lanes | (target.generation == Generation::Gfx8 ? 0x80fac : 0xfac);
}

BufferDescriptor::BufferDescriptor(std::span<const uint32_t, 4> words, const Target& target)
    : base(words[0] | uint64_t{words[1] & 0xffff} << 32),
      stride(words[1] >> 16 & 0x3fff),
      records(words[2]),
      indexStride(8U << (words[3] >> 21 & 3)),
      flags(words[3]),
      addsLane(words[3] >> 23 & 1),
      generation_(target.generation) {
  const uint32_t swizzle = words[1] >> 30;
  if (generation_ >= Generation::Gfx11) {
    swizzledBytes = swizzle ? 2U << swizzle : 0;
  } else if (swizzle & 2) {
    swizzledBytes = generation_ == Generation::Gfx8 ? 2U << (flags >> 19 & 3) : 4;
  }
}

bool BufferDescriptor::isInRange(uint32_t index, uint32_t offset, uint32_t scalarOffset, unsigned bytes,
                                 bool isIndexed) const {
  const uint64_t end = uint64_t{offset} + bytes;
  if (generation_ == Generation::Gfx8) {  // it counts bytes, unless the buffer is swizzled
    if (stride && swizzledBytes) return index < records && (end <= stride || !(isIndexed || addsLane));
    return uint64_t{index} * stride + end + scalarOffset <= records;
  }
  if (generation_ == Generation::Gfx9) {
    if (addsLane && !isIndexed) return true;
    return isIndexed && stride ? index < records : end <= records;
  }
  switch (flags >> 28 & 3) {
    case 0: return index < records && end <= stride;
    case 1: return index < records;
    case 2: return records != 0;
    default: return stride && swizzledBytes ? index < records && end <= stride : end + scalarOffset <= records;
  }
}

uint64_t BufferDescriptor::scalarBytes() const {
  return uint64_t{records} * (generation_ == Generation::Gfx8 ? 1 : std::max(stride, 1U));
}

unsigned BufferDescriptor::formatCode() const {
  if (generation_ >= Generation::Gfx11) return flags >> 12 & 63;
  if (generation_ == Generation::Gfx10) return flags >> 12 & 127;
  return (flags >> 15 & 15) | (flags >> 12 & 7) << 4;
}
}  // namespace swell
