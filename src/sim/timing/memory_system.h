#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/chip_time.h"
#include "sim/timing/cache.h"
#include "sim/timing/surroundings.h"
#include "target/cards.h"
#include "target/timing.h"

namespace swell::sim {
/// A workgroup processor has two compute units, each with a vector cache and half of the LDS.
enum class UnitShape : uint8_t {
  ComputeUnit,
  Processor,
  SplitProcessor,  ///< each workgroup stays on one of its compute units
};

/// Something that serves one request at a time.
class Channel {
 public:
  /// Takes the channel for `cycles`, as soon after `time` as it is free, and returns how long that made the request
  /// wait.
  uint64_t occupy(uint64_t time, double cycles) {
    const double start = std::max(static_cast<double>(time), freeAt_);
    freeAt_ = start + cycles;
    busy_ += cycles;
    return static_cast<uint64_t>(start) - time;
  }
  double busyCycles() const { return busy_; }

 private:
  double freeAt_ = 0, busy_ = 0;
};

/// The LDS and the caches of one unit, and its share of what lies behind them. They start empty. Each access takes the
/// time of issue and the words that follow the instruction on its tape, and gives the time of completion.
class MemorySystem {
 public:
  enum class Kind : uint8_t { Load, CoherentLoad, Store };
  struct VectorAccess {
    Kind kind;
    bool isWide;
    unsigned lanes;
  };

  MemorySystem(const MemoryTiming& timing, const Card& card, const Surroundings& surroundings, UnitShape shape,
               double latencyScale);

  uint64_t accessLds(unsigned computeUnit, uint64_t time, std::span<const uint32_t> words, unsigned lanes);
  uint64_t accessScalar(uint64_t time, std::span<const uint32_t> words, const Sharing& sharing);
  uint64_t accessVector(unsigned computeUnit, uint64_t time, std::span<const uint32_t> words, VectorAccess access,
                        const Sharing& sharing);
  void invalidateVectorCache(unsigned computeUnit) { locals_[computeUnit].vectorCache.invalidate(); }

  /// Sets the cycles for which the LDS, the caches and the memory have been busy.
  void reportBusy(std::array<double, kResources>& cycles) const;
  double memoryBytes() const { return (linesRead_ + linesWritten_) * timing_.lineBytes; }

 private:
  struct Local {
    Cache vectorCache;
    Channel lds, addressing, refills;
  };

  uint64_t scaled(double latency) const { return static_cast<uint64_t>(latency * latencyScale_) + !latencyScale_; }
  uint32_t lineOf(uint32_t word) const;
  uint64_t& arrivalInLevel2(uint32_t line);
  uint64_t readVectorCache(Local& local, uint64_t time, uint32_t line, const Sharing& sharing);
  uint64_t readArrayCache(uint64_t time, uint32_t line, const Sharing& sharing);
  uint64_t readLevel2(uint64_t time, uint32_t line, const Sharing& sharing);
  uint64_t readBeyondLevel2(uint64_t time, uint32_t line, const Sharing& sharing);
  uint64_t writeLevel2(uint64_t time, uint32_t line, const Sharing& sharing);

  const MemoryTiming& timing_;
  const unsigned ldsPassCycles_;
  const double latencyScale_;
  const bool hasLastCache_;
  /// For which a line takes this unit's share of each.
  const double level2ReadCycles_, level2WriteCycles_, lastCacheCycles_, memoryCycles_;
  std::vector<Local> locals_;
  Cache scalarCache_, arrayCache_, level2_, lastCache_;
  Channel level2Reads_, level2Writes_, lastCacheReads_, memory_;
  double linesRead_ = 0, linesWritten_ = 0;  ///< this unit's part of the memory's traffic
};
}  // namespace swell::sim
