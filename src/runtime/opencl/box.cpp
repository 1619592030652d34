#include "runtime/opencl/box.h"

#include <algorithm>
#include <cstring>

namespace swell::opencl {
size_t offsetOf(const Extent& place, size_t rowPitch, size_t slicePitch, cl_int code) {
  size_t rows = 0, slices = 0, sum = 0;
  require(!__builtin_mul_overflow(place[1], rowPitch, &rows) &&
              !__builtin_mul_overflow(place[2], slicePitch, &slices) && !__builtin_add_overflow(rows, slices, &sum) &&
              !__builtin_add_overflow(sum, place[0], &sum),
          code);
  return sum;
}

void copyBox(const Box& to, const Box& from, const Extent& extent) {
  // A buffer may be read into the very memory that it uses.
  for (size_t z = 0; z < extent[2]; ++z)
    for (size_t y = 0; y < extent[1]; ++y) std::memmove(to.row(y, z), from.row(y, z), extent[0]);
}

void fillBox(const Box& to, const Extent& extent, std::span<const uint8_t> pattern) {
  if (extent[0] == 0) return;
  std::ranges::copy(pattern, to.start);
  for (size_t filled = pattern.size(); filled < extent[0]; filled *= 2)
    std::memcpy(to.start + filled, to.start, std::min(filled, extent[0] - filled));
  copyBox(to, {to.start, 0, 0}, extent);
}

bool overlap(const Box& one, const Box& other, const Extent& extent) {
  // The rows of each are in rising order, so they are walked as in a merge.
  const auto addressOf = [&](const Box& box, size_t row) {
    return reinterpret_cast<uintptr_t>(box.row(row % extent[1], row / extent[1]));
  };
  const size_t rows = extent[1] * extent[2];
  for (size_t rowOfOne = 0, rowOfOther = 0; rowOfOne < rows && rowOfOther < rows;) {
    const uintptr_t first = addressOf(one, rowOfOne), second = addressOf(other, rowOfOther);
    if (std::max(first, second) - std::min(first, second) < extent[0]) return true;
    ++(first < second ? rowOfOne : rowOfOther);
  }
  return false;
}
}  // namespace swell::opencl
