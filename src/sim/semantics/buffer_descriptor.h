#pragma once

#include "sim/wave.h"

namespace swell::sim {
/// The four SGPRs that describe a buffer, in the layout of the wave's generation.
struct BufferDescriptor {
  BufferDescriptor(const Wave& wave, Reg first);

  /// Whether the range check lets an access of `bytes` through.
  bool isInRange(uint32_t index, uint32_t offset, uint32_t scalarOffset, unsigned bytes, bool isIndexed) const;
  uint64_t addressOf(uint32_t index, uint32_t offset, uint32_t scalarOffset) const;

  Generation generation;
  uint64_t base;
  uint32_t stride, records;
  uint32_t swizzledBytes;  ///< of an element; 0 if the buffer is not swizzled
  uint32_t indexStride;
  uint32_t flags;  ///< the last word
  bool addsLane;
};
}  // namespace swell::sim
