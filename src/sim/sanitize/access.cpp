#include "sim/sanitize/access.h"

#include <cstring>

#include "sim/host_vectors.h"

namespace swell::sim {
namespace {
/// In a tile, the lanes of a row or of a column share a place.
constexpr unsigned kTileWidth = 16;
constexpr unsigned kGroup = 4;
using PlaceGroup [[gnu::vector_size(kGroup * sizeof(uintptr_t))]] = uintptr_t;

/// For each lane, how its place compares with those of earlier lanes. Inactive lanes give nonsense.
struct Neighbours {
  uint64_t isAtPrevious = 0, isAfterPrevious = 0, isAtPreviousRow = 0;
};

SWELL_INLINE uint64_t equalLanes(const PlaceGroup& a, const PlaceGroup& b) {
  using Bits [[clang::ext_vector_type(kGroup)]] = bool;
  return std::bit_cast<uint8_t>(__builtin_convertvector(a == b, Bits)) & lowBits(kGroup);
}

template <unsigned LaneCount>
Neighbours compareNeighbours(uint8_t* const* places, unsigned bytes) {
  return runVectorised([=] {
    Neighbours found;
    PlaceGroup groups[LaneCount / kGroup];
    std::memcpy(groups, static_cast<const void*>(places), sizeof groups);
#pragma clang loop unroll(full)
    for (unsigned at = 0; at < std::size(groups); ++at) {
      const PlaceGroup previous = __builtin_shufflevector(groups[at ? at - 1 : 0], groups[at], 3, 4, 5, 6);
      found.isAtPrevious |= equalLanes(groups[at], previous) << kGroup * at;
      found.isAfterPrevious |= equalLanes(groups[at], previous + bytes) << kGroup * at;
      if (kGroup * at >= kTileWidth)
        found.isAtPreviousRow |= equalLanes(groups[at], groups[at - kTileWidth / kGroup]) << kGroup * at;
    }
    return found;
  });
}
}  // namespace

void Access::findPattern() {
  if (std::has_single_bit(lanes) || space == Space::Private) return;
  const Neighbours found = lanes >> 32 ? compareNeighbours<64>(places, bytes) : compareNeighbours<32>(places, bytes);
  repeats = (found.isAtPrevious & lanes << 1) | (found.isAtPreviousRow & lanes << kTileWidth);
  if (std::has_single_bit(bytes)) follows = found.isAfterPrevious;
}
}  // namespace swell::sim
