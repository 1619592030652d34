#include "sim/semantics/buffer_descriptor.h"

namespace swell::sim {
BufferDescriptor::BufferDescriptor(const Wave& wave, Reg first)
    : generation(wave.target.generation),
      base(wave.scalarPair(first) & lowBits(48)),
      stride(wave.scalar(first + 1) >> 16 & 0x3fff),
      records(wave.scalar(first + 2)),
      flags(wave.scalar(first + 3)) {
  const uint32_t swizzle = wave.scalar(first + 1) >> 30;
  if (generation >= Generation::Gfx11) {
    swizzledBytes = swizzle ? 2U << swizzle : 0;
  } else {
    swizzledBytes = !(swizzle & 2) ? 0 : generation == Generation::Gfx8 ? 2U << (flags >> 19 & 3) : 4;
  }
  indexStride = 8U << (flags >> 21 & 3);
  addsLane = flags >> 23 & 1;
}

bool BufferDescriptor::isInRange(uint32_t index, uint32_t offset, uint32_t scalarOffset, unsigned bytes,
                                 bool isIndexed) const {
  const uint64_t end = uint64_t{offset} + bytes;
  if (generation == Generation::Gfx8) {  // it counts bytes, unless the buffer is swizzled
    if (stride && swizzledBytes) return index < records && (end <= stride || !(isIndexed || addsLane));
    return uint64_t{index} * stride + end + scalarOffset <= records;
  }
  if (generation == Generation::Gfx9)
    return addsLane && !isIndexed ? true : isIndexed && stride ? index < records : end <= records;
  switch (flags >> 28 & 3) {
    case 0: return index < records && end <= stride;
    case 1: return index < records;
    case 2: return records != 0;
    default: return stride && swizzledBytes ? index < records && end <= stride : end + scalarOffset <= records;
  }
}

uint64_t BufferDescriptor::addressOf(uint32_t index, uint32_t offset, uint32_t scalarOffset) const {
  if (!swizzledBytes) return base + scalarOffset + uint64_t{index} * stride + offset;
  const uint64_t block = uint64_t{index / indexStride} * stride + offset / swizzledBytes * swizzledBytes;
  return base + scalarOffset + block * indexStride + index % indexStride * swizzledBytes + offset % swizzledBytes;
}
}  // namespace swell::sim
