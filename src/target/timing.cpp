// Each figure of the model names its source. Those of the schedulers and the pipeliner are all estimates.
//   [mt4g]  measured on an MI300X at 2.1 GHz with 304 compute units, by caps-tum/mt4g
//   [rrze]  measured on an MI300X, an MI210 or an RX 6900 XT, by RRZE-HPC/gpu-benches
//   [trace] read from the thread traces of an MI300 or a Navi 3 among the tests of ROCm's rocprof-trace-decoder
//   [lds]   measured on four cards, in nod-ai/amd-shark-ai's lds_summary.md
//   [calc]  from AMD's matrix instruction calculator
//   [fit]   chosen so that the fitted kernels of docs/timing-model.md take their measured time
//   [c&c]   measured on an RX 7900 XTX by Chips and Cheese, 2023; 2.5 GHz is assumed
//   [copy]  one user's report of 636 to 650 GB/s for a copy on an RX 7900 XTX
//   [clrx]  measured on GCN cards, in CLRX's GcnTimings.md
//   [mca]   what llvm-mca-22 prints, times 4 on GCN; that is LLVM's estimate, not a measurement
//   [est]   an estimate
#include "target/timing.h"

namespace swell {
namespace {
using enum Latency;

// clang-format off
constexpr Timing gcn3() {
  Timing timing{.issueInterval = 4,  // [clrx]
                .waitInterval = 4,   // [trace] of the MI300, like the next two
                .takenBranch = 20,
                .barrier = 8,
                .workgroupStart = 100,  // [fit]
                .lanesPerPass = 64,
                .floatOperationsPerCycle = 32,
                .handovers = {.vectorToScalar = 16, .vectorToBranch = 20, .vectorToMemory = 8, .scalarToBranch = 4}};  // [trace]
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
  timing.memory = {  // the latencies are [est], and the rates the MI210's [rrze]
      .ldsLatency = 64,
      .ldsBanks = 32,
      .lineBytes = 64,
      .scalarCache = {16 << 10, 48},
      .vectorCache = {16 << 10, 120},
      .level2Latency = 240,
      .memoryLatency = 450,
      .storeLatency = 400,  // [fit]
      .lanesPerCycle = 16,
      .wideLanesPerCycle = 4,
      .vectorCacheBytesPerCycle = 64,
      .refillBytesPerCycle = 64,
  };
  return timing;
}

constexpr Timing gcn5() {
  Timing timing = gcn3();
  timing[Double] =               {{8, 8},   {8, 8},   {8, 8}};    // [mca]
  timing[DoubleTranscendental] = {{32, 32}, {32, 32}, {16, 16}};  // [est]
  timing[Matrix] =               {{},       {4, 16},  {4, 4}};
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
  timing.floatOperationsPerCycle = 64;
  timing.floatMfmaBlocksVectors = true;  // [calc]
  timing.memory.ldsLatency = 51;                         // [mt4g]
  timing.memory.wideLdsPasses = WideLdsPasses::OfEight;  // [lds]
  timing.memory.lineBytes = 128;
  timing.memory.scalarCache = {16 << 10, 48};   // [mt4g]
  timing.memory.vectorCache = {32 << 10, 108};  // [mt4g] and [rrze] less the handover, like the next two
  timing.memory.level2Latency = 208;
  timing.memory.lastCacheLatency = 450;
  timing.memory.memoryLatency = 780;  // [fit]; with the misses of address translation, it is 880 [rrze]
  timing.memory.storeLatency = 330;   // [fit]
  return timing;
}

constexpr Timing cdna2() {
  Timing timing = cdna3();
  timing.floatMfmaBlocksVectors = false;  // [calc]
  timing.memory = gcn5().memory;
  timing.memory.vectorCache.latency = 120;  // [rrze], like the next two
  timing.memory.level2Latency = 245;
  timing.memory.memoryLatency = 585;
  return timing;
}

constexpr Timing cdna4() {
  Timing timing = cdna3();
  timing.memory.ldsBanks = 64;  // [lds], like the next
  timing.memory.wideLdsPasses = WideLdsPasses::OfSixteen;
  return timing;
}

/// The unit is a workgroup processor.
constexpr Timing rdna3() {
  Timing timing{.issueInterval = 1,    // [trace], like the next two
                .waitInterval = 3,
                .takenBranch = 10,
                .barrier = 16,         // [est]
                .workgroupStart = 50,  // [fit]
                .lanesPerPass = 32,
                .floatOperationsPerCycle = 128,
                .vgprBanks = 4,        // what a conflict costs is [fit]
                .hasTranscendentalUnit = true,
                .wmma16Bit = 32, .wmma8Bit = 32, .wmma4Bit = 16,  // [calc]
                .handovers = {.vectorToScalar = 13, .vectorToBranch = 13, .vectorToMemory = 13,  // [trace]
                              .scalarToVector = 7, .scalarToBranch = 7, .memoryAwaitsAllVgprs = true}};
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
      .ldsLatency = 21,               // [trace]
      .ldsBanks = 32,                 // [lds]
      .spreadLdsPassCycles = 2,       // [fit]
      .wideLdsPasses = WideLdsPasses::OfEight,  // [lds]
      .lineBytes = 128,
      .scalarCache = {16 << 10, 38},  // [c&c]
      .vectorCache = {32 << 10, 70},  // the latencies of these three are the RX 6900 XT's [rrze]
      .arrayCache = {256 << 10, 120},
      .level2Latency = 218,
      .lastCacheLatency = 375,        // [c&c]
      .memoryLatency = 600,           // [est]
      .storeLatency = 370,            // [fit]
      .lanesPerCycle = 32,            // the RX 6900 XT's [rrze], like the next two
      .wideLanesPerCycle = 8,
      .vectorCacheBytesPerCycle = 128,
      .refillBytesPerCycle = 64,      // [est]
  };
  return timing;
}
// clang-format on

constexpr Timing rdna2() {
  Timing timing = rdna3();
  timing[Double].modelled = {16, 22};  // [mca], like the next
  timing[DoubleTranscendental].modelled = {24, 24};
  timing.floatOperationsPerCycle = 64;
  timing.memory.vectorCache.bytes = 16 << 10;  // [rrze], like the next two
  timing.memory.arrayCache.bytes = 128 << 10;
  timing.memory.lastCacheLatency = 420;
  timing.memory.memoryLatency = 650;  // [fit]
  return timing;
}

constexpr Timing rdna4() {
  Timing timing = rdna3();
  timing.wmma16Bit = 16;  // [calc], like the other two
  timing.wmma8Bit = timing.wmma4Bit = 8;
  timing.memory.wideLdsPasses = WideLdsPasses::InOrder;  // [lds]
  timing.memory.arrayCache = {};
  return timing;
}
}  // namespace

constinit const Timing kGcn3Timing = gcn3(), kGcn5Timing = gcn5();
constinit const Timing kCdna2Timing = cdna2(), kCdna3Timing = cdna3(), kCdna4Timing = cdna4();
constinit const Timing kRdna2Timing = rdna2(), kRdna3Timing = rdna3(), kRdna4Timing = rdna4();
}  // namespace swell
