#pragma once

#include <cstdint>

#include "target/target.h"

// Every number of the timing model, in cycles and bytes. Each names its source:
//   [mt4g]  measured on an MI300X at 2.1 GHz with 304 compute units, by caps-tum/mt4g
//   [c&c]   measured on an RX 7900 XTX by Chips and Cheese, 2023; 2.5 GHz is assumed
//   [copy]  one user's report of 636 to 650 GB/s for a copy on an RX 7900 XTX, shared among its 48 workgroup processors
//   [clrx]  measured on GCN cards, in CLRX's GcnTimings.md
//   [mca]   what llvm-mca-22 prints, times 4 on GCN; that is LLVM's estimate, not a measurement
//   [est]   an estimate
namespace swell::sim {
struct AluTiming {
  uint8_t busy;     ///< how long the unit takes no other instruction
  uint8_t latency;  ///< from issue until a dependent instruction can issue
};

struct CacheTiming {
  uint32_t bytes;
  uint32_t latency;  ///< from issue to use, on a hit
};

struct TimingParameters {
  uint8_t issueInterval;  ///< between two instructions of one wave
  uint8_t takenBranch;
  uint8_t lanesPerPass;  ///< a wider wave passes through the vector unit twice
  bool hasTranscendentalUnit;
  AluTiming scalar, scalarFloat, fullRate, wide, quarterRate, transcendental, doubleRate, doubleTranscendental;
  uint8_t wmma16Bit, wmma8Bit, wmma4Bit;  ///< an MFMA takes four cycles for each of its passes

  uint32_t ldsLatency;
  double ldsPassesPerCycle;
  uint32_t lineBytes;
  CacheTiming scalarCache, vectorCache, level2;
  uint32_t memoryLatency;
  double lanesAddressedPerCycle, vectorCacheBytesPerCycle;
  double level2ReadBytesPerCycle, level2WriteBytesPerCycle, memoryBytesPerCycle;  ///< one unit's share of the chip's
};

constexpr TimingParameters kGfx803Timing = {
    .issueInterval = 4,  // [clrx]
    .takenBranch = 20,   // [clrx]
    .lanesPerPass = 64,
    .hasTranscendentalUnit = false,
    .scalar = {4, 4},                  // [clrx]
    .fullRate = {4, 4},                // [clrx]
    .wide = {8, 8},                    // [mca]
    .quarterRate = {16, 16},           // [clrx]
    .transcendental = {16, 16},        // [clrx]
    .doubleRate = {32, 32},            // [clrx] for an addition, [mca]
    .doubleTranscendental = {64, 64},  // [clrx]
    .ldsLatency = 64,                  // [est], like the rest
    .ldsPassesPerCycle = 1,
    .lineBytes = 64,
    .scalarCache = {16 << 10, 48},
    .vectorCache = {16 << 10, 120},
    .level2 = {2 << 20, 240},
    .memoryLatency = 450,
    .lanesAddressedPerCycle = 16,
    .vectorCacheBytesPerCycle = 64,
    .level2ReadBytesPerCycle = 14,
    .level2WriteBytesPerCycle = 14,
    .memoryBytesPerCycle = 5,
};

constexpr TimingParameters kGfx942Timing = {
    .issueInterval = 4,  // [clrx], for earlier chips of the family
    .takenBranch = 20,   // likewise
    .lanesPerPass = 64,
    .hasTranscendentalUnit = false,
    .scalar = {4, 4},  // [mca], like the other units
    .fullRate = {4, 4},
    .wide = {4, 4},
    .quarterRate = {4, 4},
    .transcendental = {16, 16},
    .doubleRate = {4, 4},
    .doubleTranscendental = {16, 16},
    .ldsLatency = 51,                // [mt4g]
    .ldsPassesPerCycle = 1,          // [est]
    .lineBytes = 128,                // [est], like the sizes of the caches
    .scalarCache = {16 << 10, 48},   // [mt4g]
    .vectorCache = {32 << 10, 116},  // [mt4g]
    .level2 = {4 << 20, 288},        // [mt4g]
    .memoryLatency = 900,            // [mt4g]
    .lanesAddressedPerCycle = 16,    // [est]
    .vectorCacheBytesPerCycle = 64,  // [est]
    .level2ReadBytesPerCycle = 24,   // [mt4g]
    .level2WriteBytesPerCycle = 11,  // [mt4g]
    .memoryBytesPerCycle = 6,        // [mt4g]
};

/// The unit is a workgroup processor.
constexpr TimingParameters kGfx11Timing = {
    .issueInterval = 1,  // [mca]
    .takenBranch = 16,   // [est]
    .lanesPerPass = 32,
    .hasTranscendentalUnit = true,
    .scalar = {1, 2},       // latencies [mca], busy times [est]
    .scalarFloat = {1, 4},  // [est]
    .fullRate = {1, 5},
    .wide = {2, 6},
    .quarterRate = {4, 8},
    .transcendental = {4, 10},
    .doubleRate = {32, 38},
    .doubleTranscendental = {32, 40},
    .wmma16Bit = 32,  // [est], like the other two
    .wmma8Bit = 32,
    .wmma4Bit = 16,
    .ldsLatency = 48,               // [est]
    .ldsPassesPerCycle = 2,         // [est]
    .lineBytes = 128,               // [est], like the sizes of the caches
    .scalarCache = {16 << 10, 38},  // [c&c]
    .vectorCache = {64 << 10, 80},  // [est]
    .level2 = {6 << 20, 200},       // [est]
    .memoryLatency = 600,           // [est]; the last cache, which a cold launch misses, takes 375 [c&c]
    .lanesAddressedPerCycle = 32,   // [est], like the next three
    .vectorCacheBytesPerCycle = 128,
    .level2ReadBytesPerCycle = 48,
    .level2WriteBytesPerCycle = 24,
    .memoryBytesPerCycle = 5.4,  // [copy]
};

constexpr TimingParameters timingOf(Generation generation) {
  if (generation == Generation::Gfx8) return kGfx803Timing;
  if (generation == Generation::Gfx9) return kGfx942Timing;
  TimingParameters timing = kGfx11Timing;
  if (generation == Generation::Gfx12) {  // [est]
    timing.wmma16Bit = 16;
    timing.wmma8Bit = timing.wmma4Bit = 8;
  }
  return timing;
}

/// [est]: the ways of every cache, how many workgroups of a unit can have a barrier, and the unit of s_sleep.
constexpr unsigned kCacheWays = 8, kBarriersOnGcn = 16, kBarriersOnRdna = 32, kSleepCycles = 64;
}  // namespace swell::sim
