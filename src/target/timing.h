#pragma once

#include <cstdint>

#include "target/latency.h"

// How long things take on a family of chips, in cycles and bytes. The simulator's timing model, the schedulers and the
// pipeliner all read this one table.
namespace swell {
struct Cycles {
  uint16_t busy = 0;     ///< until the next instruction can start
  uint16_t latency = 0;  ///< from issue until a dependent instruction can
};

/// A class of instructions, as each of the three readers counts it.
struct ClassTiming {
  Cycles modelled;   ///< the best figure known for the unit. Memory has none: the model's caches decide
  Cycles scheduled;  ///< for one wave alone on its SIMD, with a guess at how often memory misses
  Cycles pipelined;  ///< for one wave among others, which hide most of its latencies
};

struct CacheTiming {
  uint32_t bytes;
  uint32_t latency;  ///< from issue to use, on a hit
};

struct MemoryTiming {
  uint32_t ldsLatency;
  uint32_t ldsBanks;
  double ldsPassesPerCycle;
  uint32_t lineBytes;
  CacheTiming scalarCache, vectorCache, level2;
  uint32_t memoryLatency;
  double lanesAddressedPerCycle, vectorCacheBytesPerCycle;
  double level2ReadBytesPerCycle, level2WriteBytesPerCycle, memoryBytesPerCycle;  ///< one unit's share of the chip's
};

struct Timing {
  uint8_t issueInterval;  ///< between two instructions of one wave
  uint8_t takenBranch;
  uint8_t lanesPerPass;  ///< a wider wave passes through the vector unit twice
  bool hasTranscendentalUnit;
  uint8_t wmma16Bit, wmma8Bit, wmma4Bit;
  ClassTiming classes[kLatencyClasses];
  MemoryTiming memory;

  constexpr const ClassTiming& operator[](Latency latency) const { return classes[static_cast<unsigned>(latency)]; }
  constexpr ClassTiming& operator[](Latency latency) { return classes[static_cast<unsigned>(latency)]; }
};

constexpr unsigned kCyclesPerMatrixPass = 4;
/// Estimates: the ways of every cache, how many workgroups of a unit can have a barrier, and the unit of s_sleep.
constexpr unsigned kCacheWays = 8, kBarriersOnGcn = 16, kBarriersOnRdna = 32, kSleepCycles = 64;

extern const Timing kGcn3Timing, kGcn5Timing, kCdna2Timing, kCdna3Timing, kCdna4Timing;
extern const Timing kRdna2Timing, kRdna3Timing, kRdna4Timing;
}  // namespace swell
