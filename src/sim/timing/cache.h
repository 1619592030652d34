#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace swell::sim {
/// The tags of a cache that evicts the least recently used line of a set.
class Cache {
 public:
  static constexpr uint32_t kNoLine = UINT32_MAX;

  Cache(double bytes, uint32_t lineBytes);

  /// When the line's data arrives, which the caller sets if it is 0: then the line has just been allocated.
  uint64_t& arrivalOf(uint32_t line);
  /// The line that the latest call of arrivalOf pushed out, or kNoLine.
  uint32_t evicted() const { return evicted_; }
  /// Marks the line of that call as written, and returns whether it was clean before.
  bool makeDirty() { return !std::exchange(ways_[latestWay_].isDirty, true); }
  bool holds(uint32_t line) const;
  void invalidate();

 private:
  struct Way {
    uint32_t line = kNoLine;
    bool isDirty = false;
    uint64_t arrival = 0;
  };
  uint32_t setOf(uint32_t line) const;

  uint32_t sets_, evicted_ = kNoLine, latestWay_ = 0;
  std::vector<uint32_t> firstWayOfSet_;  ///< plus one; sets get their ways on first use
  std::vector<Way> ways_;
};
}  // namespace swell::sim
