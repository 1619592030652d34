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

/// Which lanes of a 16-byte read of LDS share a pass, and so can conflict.
enum class WideLdsPasses : uint8_t {
  InOrder,
  OfEight,    ///< lanes 0-3 with 20-23, 4-7 with 16-19, 8-11 with 28-31, and 12-15 with 24-27
  OfSixteen,  ///< the first and the last of those together, and the middle two
};

/// What lies within one unit, and the latencies beyond it. target/cards.h has the sizes and rates of what units share.
struct MemoryTiming {
  uint32_t ldsLatency;
  uint32_t ldsBanks;
  uint32_t spreadLdsPassCycles = 1;  ///< for a workgroup that is spread over both compute units of its processor
  WideLdsPasses wideLdsPasses;
  uint32_t lineBytes;
  CacheTiming scalarCache, vectorCache;
  CacheTiming arrayCache;  ///< between the vector cache and the second level; no bytes if there is none
  uint32_t level2Latency, lastCacheLatency, memoryLatency;
  uint32_t storeLatency;  ///< until the second level has answered
  /// These are for each vector cache. An access is wide if a lane has more than a dword.
  double lanesPerCycle, wideLanesPerCycle, vectorCacheBytesPerCycle, refillBytesPerCycle;
};

/// The cycles that a result takes, beyond its latency, to reach a pipeline other than the one that made it.
struct Handovers {
  uint8_t vectorToScalar, vectorToBranch;  ///< any such instruction waits for each SGPR that the vector unit is writing
  uint8_t vectorToMemory;
  uint8_t scalarToVector, scalarToBranch;
  bool memoryAwaitsAllVgprs;  ///< and not only those that it reads
};

struct Timing {
  uint8_t issueInterval;  ///< between two instructions of one wave
  uint8_t waitInterval;   ///< the same after a wait that finds nothing to wait for
  uint8_t takenBranch;
  uint8_t barrier;                  ///< from the arrival of the last wave until all go on
  uint16_t workgroupStart;          ///< from the end of a workgroup until the next one starts in its place
  uint8_t lanesPerPass;             ///< a wider wave passes through the vector unit twice
  uint8_t floatOperationsPerCycle;  ///< the most that a SIMD does on f32, with packed or dual instructions
  uint8_t vgprBanks;  ///< reading three registers of one bank takes a cycle more; 0 where banks do not show
  bool hasTranscendentalUnit;
  bool floatMfmaBlocksVectors;  ///< one on f32 takes the vector unit for all its passes, as one on f64 always does
  uint8_t wmma16Bit, wmma8Bit, wmma4Bit;
  Handovers handovers;
  ClassTiming classes[kLatencyClasses];
  MemoryTiming memory;

  constexpr const ClassTiming& operator[](Latency latency) const { return classes[static_cast<unsigned>(latency)]; }
  constexpr ClassTiming& operator[](Latency latency) { return classes[static_cast<unsigned>(latency)]; }
};

constexpr unsigned kCyclesPerMatrixPass = 4;
/// Estimates: the ways of every cache, how many workgroups of a unit can have a barrier, and the unit of s_sleep.
constexpr unsigned kCacheWays = 8, kBarriersOnGcn = 16, kBarriersOnRdna = 32, kSleepCycles = 64;

/// The memory's bus has to turn round between reads and writes: a write takes this much longer, times the reads' share
/// of the traffic. It is fitted.
constexpr double kWriteAmongReads = 0.4;

extern const Timing kGcn3Timing, kGcn5Timing, kCdna2Timing, kCdna3Timing, kCdna4Timing;
extern const Timing kRdna2Timing, kRdna3Timing, kRdna4Timing;
}  // namespace swell
