#pragma once

#include <array>
#include <optional>

#include "sim/sanitize/undefined_bits.h"

namespace swell::sim {
/// A store to global memory.
struct RecentStore {
  uint32_t address = 0;                       ///< of the instruction
  uint64_t soundLanes = 0, suspectLanes = 0;  ///< those whose first bit is defined, and is a copy of an undefined one
  Origin origin;
  std::array<const uint8_t*, kMaxLanes> places;
};

/// Tells a copy of padding from a copy of an uninitialised value. Padding follows a field, within the same 16 aligned
/// bytes. A compiler may store the two apart and in either order, so the verdict waits for the wave's next few stores.
class RecentStores {
 public:
  /// The caller judges the store that this place holds, the oldest, then fills it anew and calls `clearPadding`.
  RecentStore& next() { return stores_[++latest_ % stores_.size()]; }
  void clearPadding();
  std::span<RecentStore> all() { return stores_; }

 private:
  std::array<RecentStore, 8> stores_;
  size_t latest_ = 0;
};
}  // namespace swell::sim
