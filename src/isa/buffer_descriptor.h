#pragma once

#include <cstdint>
#include <span>

#include "target/target.h"

// The four SGPRs that describe a buffer, whose layout differs by generation.
namespace swell {
/// A data format, which gives the components' widths, and a number format, as gfx8 and gfx9 number them.
struct BufferFormatCode {
  uint8_t data = 0;  ///< 0 if the code is no format
  uint8_t number = 0;
};
/// `code` is that of a typed access, or BufferDescriptor::formatCode.
BufferFormatCode splitBufferFormat(unsigned code, const Target& target);

/// The last word of a descriptor of raw dwords whose range check counts bytes.
uint32_t rawBufferFlags(const Target& target);

/// The same for scratch memory: swizzled in dwords across a wave, with the lane added to the index.
uint32_t scratchBufferFlags(const Target& target);

class BufferDescriptor {
 public:
  BufferDescriptor(std::span<const uint32_t, 4> words, const Target& target);

  /// Whether the range check lets an access of `bytes` through.
  bool isInRange(uint32_t index, uint32_t offset, uint32_t scalarOffset, unsigned bytes, bool isIndexed) const;
  uint64_t addressOf(uint32_t index, uint32_t offset, uint32_t scalarOffset) const {
    if (!swizzledBytes) return base + scalarOffset + uint64_t{index} * stride + offset;
    const uint64_t block = uint64_t{index / indexStride} * stride + offset / swizzledBytes * swizzledBytes;
    return base + scalarOffset + block * indexStride + index % indexStride * swizzledBytes + offset % swizzledBytes;
  }
  /// How far a scalar load may read.
  uint64_t scalarBytes() const;
  unsigned formatCode() const;

  uint64_t base;
  uint32_t stride, records;
  uint32_t swizzledBytes = 0;  ///< of an element; 0 if the buffer is not swizzled
  uint32_t indexStride;
  uint32_t flags;  ///< the last word
  bool addsLane;

 private:
  Generation generation_;
};
}  // namespace swell
