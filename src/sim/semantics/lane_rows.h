#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/semantics/lane_operation.h"

// Moves between rows and masks. They work on whole groups of lanes, which become a few of the host's vector
// instructions, where a loop of any length would end in a call or in single lanes.
namespace swell::sim {
using LaneGroup [[gnu::vector_size(4 * kLaneGroup), gnu::may_alias]] = uint32_t;
constexpr LaneGroup kBitOfEachLane = {1, 2, 4, 8, 16, 32, 64, 128};

inline LaneGroup& groupAt(Row& row, unsigned first) { return reinterpret_cast<LaneGroup&>(row[first]); }
inline const LaneGroup& groupAt(const Row& row, unsigned first) {
  return reinterpret_cast<const LaneGroup&>(row[first]);
}

/// Whole groups, up to the last active lane.
inline unsigned lanesToCompute(uint64_t active) {
  return (static_cast<unsigned>(std::bit_width(active)) + kLaneGroup - 1) / kLaneGroup * kLaneGroup;
}

SWELL_INLINE void fillLanes(Row& to, uint32_t value, unsigned count) {
  std::fill_n(to.lanes, kMaxLanes / 2, value);
  if (count > kMaxLanes / 2) std::fill_n(to.lanes + kMaxLanes / 2, kMaxLanes / 2, value);
}

SWELL_INLINE void blendLanes(Row& to, const Row& from, uint64_t active) {
  for (unsigned first = 0; active; first += kLaneGroup, active >>= kLaneGroup)
    groupAt(to, first) = (kBitOfEachLane & uint32_t(active)) != 0 ? groupAt(from, first) : groupAt(to, first);
}

SWELL_INLINE void writeLanes(Row& to, const Row& from, uint64_t active) {
  if (active == lowBits(kMaxLanes)) {
    to = from;
  } else if (active == lowBits(kMaxLanes / 2)) {
    std::memcpy(to.lanes, from.lanes, sizeof(Row) / 2);
  } else {
    blendLanes(to, from, active);
  }
}

/// Gives each lane its bit of the mask, as 0 or 1.
SWELL_INLINE void spreadBits(Row& to, uint64_t mask, unsigned count) {
  for (unsigned first = 0; first < count; first += kLaneGroup)
    groupAt(to, first) = (kBitOfEachLane & uint32_t(mask >> first)) != 0 ? LaneGroup{} + 1 : LaneGroup{};
}

/// The mask of the lanes whose top bit is set.
SWELL_INLINE uint64_t gatherBits(const Row& flags, unsigned count) {
  using Signed [[gnu::vector_size(sizeof(LaneGroup))]] = int32_t;
  using Bits [[clang::ext_vector_type(kLaneGroup)]] = bool;
  uint64_t mask = 0;
  for (unsigned first = 0; first < count; first += kLaneGroup) {
    const Bits bits = __builtin_convertvector(Signed(groupAt(flags, first)) < 0, Bits);
    mask |= uint64_t{std::bit_cast<uint8_t>(bits)} << first;
  }
  return mask;
}
}  // namespace swell::sim
