#pragma once

#include <cstdint>

namespace swell::sim {
/// The counters that guard registers. Before gfx12, Scalar is the same counter as Lds, and Sample as VectorMemory.
enum class Counter : uint8_t { VectorMemory, Lds, Scalar, Export, Sample };
constexpr unsigned kCounters = 5;

/// The most that an instruction lets stay outstanding on each counter.
struct WaitRequest {
  static constexpr uint8_t kAny = 0xff;
  uint8_t counts[kCounters] = {kAny, kAny, kAny, kAny, kAny};
  uint8_t stores = kAny;  ///< where they have their own counter
};
}  // namespace swell::sim
