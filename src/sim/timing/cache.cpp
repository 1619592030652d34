#include "sim/timing/cache.h"

#include <algorithm>

#include "sim/memory.h"
#include "target/timing.h"

namespace swell::sim {
Cache::Cache(double bytes, uint32_t lineBytes)
    : sets_(std::max(1U, static_cast<uint32_t>(bytes / lineBytes / kCacheWays))) {}

/// Hardware hashes addresses too, so that a stride of a power of two does not fall into one set.
uint32_t Cache::setOf(uint32_t line) const { return (line % sets_ + uint32_t(scramble(line / sets_)) / 2) % sets_; }

uint64_t& Cache::arrivalOf(uint32_t line) {
  firstWayOfSet_.resize(sets_);
  uint32_t& first = firstWayOfSet_[setOf(line)];
  if (!first) {
    first = static_cast<uint32_t>(ways_.size() + 1);
    ways_.resize(ways_.size() + kCacheWays);
  }
  latestWay_ = first - 1;
  Way* const set = &ways_[latestWay_];
  unsigned way = 0;
  while (way + 1 < kCacheWays && set[way].line != line) ++way;
  const bool isHit = set[way].line == line;
  const Way used = isHit ? set[way] : Way{line};
  evicted_ = isHit ? kNoLine : set[way].line;
  for (; way; --way) set[way] = set[way - 1];
  return (set[0] = used).arrival;
}

bool Cache::holds(uint32_t line) const {
  const uint32_t first = ways_.empty() ? 0 : firstWayOfSet_[setOf(line)];
  return first && std::ranges::count(&ways_[first - 1], &ways_[first - 1] + kCacheWays, line, &Way::line);
}

void Cache::invalidate() {
  firstWayOfSet_.clear();
  ways_.clear();
}
}  // namespace swell::sim
