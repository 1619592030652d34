#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "target/timing.h"

namespace swell::sim {
/// Something that serves one request at a time.
class Channel {
 public:
  /// Takes the channel for `cycles`, as soon after `time` as it is free, and returns how long that made the request
  /// wait.
  uint64_t occupy(uint64_t time, double cycles) {
    const double start = std::max(static_cast<double>(time), freeAt_);
    freeAt_ = start + cycles;
    return static_cast<uint64_t>(start) - time;
  }

 private:
  double freeAt_ = 0;
};

/// The tags of a cache that evicts the least recently used line of a set.
class Cache {
 public:
  Cache(uint32_t bytes, uint32_t lineBytes) : sets_(bytes / lineBytes / kCacheWays) {}

  /// When the line's data arrives, which the caller sets if it is 0: then the line has just been allocated.
  uint64_t& arrivalOf(uint32_t line);

 private:
  struct Way {
    uint32_t line = UINT32_MAX;
    uint64_t arrival = 0;
  };
  uint32_t sets_;
  std::vector<uint32_t> firstWayOfSet_;  ///< plus one; sets get their ways on first use
  std::vector<Way> ways_;
};

/// The LDS and the caches of one unit, and its share of the memory behind them. They start empty. Each function takes
/// the time of issue and the words that follow the instruction on its tape, and gives the time of completion.
class MemorySystem {
 public:
  enum class Kind : uint8_t { Load, CoherentLoad, Store };

  MemorySystem(const MemoryTiming& timing, double latencyScale);

  uint64_t accessLds(uint64_t time, std::span<const uint32_t> words, unsigned lanes);
  uint64_t accessScalar(uint64_t time, std::span<const uint32_t> words);
  uint64_t accessVector(uint64_t time, std::span<const uint32_t> words, unsigned lanes, Kind kind);

 private:
  uint64_t scaled(uint32_t latency) const { return static_cast<uint64_t>(latency * latencyScale_) + !latencyScale_; }
  uint32_t lineOf(uint32_t word) const;
  uint64_t readThrough(Cache& cache, uint32_t latency, uint64_t time, uint32_t line);
  uint64_t readLevel2(uint64_t time, uint32_t line);
  uint64_t writeLevel2(uint64_t time, uint32_t line);

  const MemoryTiming& timing_;
  double latencyScale_;
  Cache scalarCache_, vectorCache_, level2_;
  Channel lds_, addressing_, level2Reads_, level2Writes_, memory_;
};
}  // namespace swell::sim
