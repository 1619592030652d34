#pragma once

#include <array>
#include <cstdint>

#include "runtime/opencl/api.h"

// Copies and fills, of which a plain range is the case with one row.
namespace swell::opencl {
/// The bytes of a row, the rows of a slice, and the slices.
using Extent = std::array<size_t, 3>;

inline size_t bytesIn(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

/// Where a box lies in memory.
struct Box {
  uint8_t* start;
  size_t rowPitch, slicePitch;

  /// With no gaps. The memory may be constant, if the box is only read.
  static Box packed(const void* start, const Extent& extent) {
    return {static_cast<uint8_t*>(const_cast<void*>(start)), extent[0], extent[0] * extent[1]};
  }
  uint8_t* row(size_t y, size_t z) const { return start + y * rowPitch + z * slicePitch; }
};

/// x + y * rowPitch + z * slicePitch. Throws `code` if that overflows.
size_t offsetOf(const Extent& place, size_t rowPitch, size_t slicePitch, cl_int code = CL_INVALID_VALUE);

void copyBox(const Box& to, const Box& from, const Extent& extent);
/// The pattern's size divides a row's.
void fillBox(const Box& to, const Extent& extent, std::span<const uint8_t> pattern);
/// Whether two boxes share a byte. Interleaved rows do not.
bool overlap(const Box& one, const Box& other, const Extent& extent);
}  // namespace swell::opencl
