#pragma once

#include <cstdint>

namespace swell {
/// Instructions of one class take the same time on any one chip. target/timing.h has the figures.
enum class Latency : uint8_t {
  Scalar,
  ScalarFloat,
  Control,
  Branch,
  FullRate,
  Wide,         ///< 64-bit shifts, compares and moves
  QuarterRate,  ///< 32-bit integer multiplication
  Transcendental,
  Double,
  DoubleTranscendental,
  Matrix,  ///< without its passes
  ScalarMemory,
  Lds,
  VectorMemory,
  Export,
};
constexpr unsigned kLatencyClasses = static_cast<unsigned>(Latency::Export) + 1;
}  // namespace swell
