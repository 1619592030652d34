// Each figure of the model names its source. Those of the schedulers and the pipeliner are all estimates.
//   [mt4g]  measured on an MI300X at 2.1 GHz with 304 compute units, by caps-tum/mt4g
//   [c&c]   measured on an RX 7900 XTX by Chips and Cheese, 2023; 2.5 GHz is assumed
//   [copy]  one user's report of 636 to 650 GB/s for a copy on an RX 7900 XTX, shared among its 48 workgroup processors
//   [clrx]  measured on GCN cards, in CLRX's GcnTimings.md
//   [mca]   what llvm-mca-22 prints, times 4 on GCN; that is LLVM's estimate, not a measurement
//   [est]   an estimate
#include "target/timing.h"

namespace swell {
namespace {
using enum Latency;

// clang-format off
constexpr Timing gcn3() {
  Timing timing{.issueInterval = 4, .takenBranch = 20, .lanesPerPass = 64};  // [clrx]
  //                              modelled  scheduled pipelined
  timing[Scalar] =               {{4, 4},   {4, 4},   {4, 4}};    // [clrx]
  timing[ScalarFloat] =          {{4, 4},   {4, 4},   {4, 4}};
  timing[Control] =              {{4, 4},   {4, 4},   {4, 4}};
  timing[Branch] =               {{4, 4},   {4, 4},   {4, 4}};
  timing[FullRate] =             {{4, 4},   {4, 4},   {4, 4}};    // [clrx]
  timing[Wide] =                 {{8, 8},   {8, 8},   {4, 4}};    // [mca]
  timing[QuarterRate] =          {{16, 16}, {16, 16}, {16, 16}};  // [clrx]
  timing[Transcendental] =       {{16, 16}, {16, 16}, {16, 16}};  // [clrx]
  timing[Double] =               {{32, 32}, {32, 32}, {16, 16}};  // [clrx] for an addition, [mca]
  timing[DoubleTranscendental] = {{64, 64}, {64, 64}, {16, 16}};  // [clrx]
  timing[Matrix] =               {{},       {4, 4},   {4, 4}};
  timing[ScalarMemory] =         {{},       {4, 80},  {4, 50}};
  timing[Lds] =                  {{},       {4, 96},  {4, 50}};
  timing[VectorMemory] =         {{},       {4, 600}, {4, 4}};
  timing[Export] =               {{},       {4, 4},   {4, 4}};
  timing.memory = {  // all [est]
      .ldsLatency = 64,
      .ldsBanks = 32,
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
  return timing;
}

constexpr Timing gcn5() {
  Timing timing = gcn3();
  timing[Double] =               {{8, 8},   {8, 8},   {8, 8}};    // [mca]
  timing[DoubleTranscendental] = {{32, 32}, {32, 32}, {16, 16}};  // [est]
  timing[Matrix] =               {{},       {4, 16},  {4, 4}};
  timing.memory.level2.bytes = 4 << 20;
  timing.memory.memoryBytesPerCycle = 7;  // [est]
  return timing;
}

constexpr Timing cdna3() {
  Timing timing = gcn3();
  //                              modelled  scheduled pipelined
  timing[Wide] =                 {{4, 4},   {4, 4},   {4, 4}};    // [mca], like the rest
  timing[QuarterRate] =          {{4, 4},   {16, 16}, {16, 16}};
  timing[Double] =               {{4, 4},   {4, 4},   {16, 16}};
  timing[DoubleTranscendental] = {{16, 16}, {32, 32}, {16, 16}};
  timing[Matrix] =               {{},       {4, 16},  {4, 4}};
  timing.memory = {
      .ldsLatency = 51,                // [mt4g]
      .ldsBanks = 32,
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
  return timing;
}

constexpr Timing cdna2() {
  Timing timing = cdna3();
  timing.memory = gcn5().memory;
  timing.memory.level2.bytes = 8 << 20;
  return timing;
}

constexpr Timing cdna4() {
  Timing timing = cdna3();
  timing.memory.ldsBanks = 64;
  timing.memory.memoryBytesPerCycle = 10;  // [est]
  return timing;
}

/// The unit is a workgroup processor.
constexpr Timing rdna3() {
  Timing timing{.issueInterval = 1,  // [mca]
                .takenBranch = 16,   // [est]
                .lanesPerPass = 32,
                .hasTranscendentalUnit = true,
                .wmma16Bit = 32, .wmma8Bit = 32, .wmma4Bit = 16};  // [est]
  //                              modelled  scheduled pipelined
  timing[Scalar] =               {{1, 2},   {1, 2},   {2, 2}};  // latencies [mca], busy times [est]
  timing[ScalarFloat] =          {{1, 4},   {1, 4},   {2, 2}};  // [est]
  timing[Control] =              {{1, 2},   {1, 1},   {2, 2}};
  timing[Branch] =               {{1, 2},   {1, 1},   {2, 2}};
  timing[FullRate] =             {{1, 5},   {1, 5},   {2, 2}};
  timing[Wide] =                 {{2, 6},   {2, 6},   {2, 2}};
  timing[QuarterRate] =          {{4, 8},   {4, 8},   {8, 8}};
  timing[Transcendental] =       {{4, 10},  {1, 10},  {8, 8}};
  timing[Double] =               {{32, 38}, {16, 20}, {8, 8}};
  timing[DoubleTranscendental] = {{32, 40}, {32, 36}, {8, 8}};
  timing[Matrix] =               {{},       {1, 5},   {2, 2}};
  timing[ScalarMemory] =         {{},       {1, 60},  {2, 50}};
  timing[Lds] =                  {{},       {1, 64},  {2, 50}};
  timing[VectorMemory] =         {{},       {1, 500}, {2, 2}};
  timing[Export] =               {{},       {1, 1},   {2, 2}};
  timing.memory = {
      .ldsLatency = 48,               // [est]
      .ldsBanks = 32,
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
      .memoryBytesPerCycle = 5.4,     // [copy]
  };
  return timing;
}
// clang-format on

constexpr Timing rdna2() {
  Timing timing = rdna3();
  timing[Double].modelled = {16, 22};  // [mca], like the next
  timing[DoubleTranscendental].modelled = {24, 24};
  timing.memory.vectorCache.bytes = 32 << 10;
  timing.memory.level2.bytes = 4 << 20;
  timing.memory.memoryBytesPerCycle = 4.5;  // [est]
  return timing;
}

constexpr Timing rdna4() {
  Timing timing = rdna3();
  timing.wmma16Bit = 16;  // [est], like the other two
  timing.wmma8Bit = timing.wmma4Bit = 8;
  return timing;
}
}  // namespace

constinit const Timing kGcn3Timing = gcn3(), kGcn5Timing = gcn5();
constinit const Timing kCdna2Timing = cdna2(), kCdna3Timing = cdna3(), kCdna4Timing = cdna4();
constinit const Timing kRdna2Timing = rdna2(), kRdna3Timing = rdna3(), kRdna4Timing = rdna4();
}  // namespace swell
