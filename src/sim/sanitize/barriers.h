#pragma once

#include <span>

#include "sim/sanitize/reporter.h"

namespace swell::sim {
struct Workgroup;

struct BarrierArrival {
  unsigned wave;
  uint32_t address;
  uint64_t exec;
};

/// The hardware counts waves, and lets them pass even if lanes are masked off, waves have ended, or they wait at
/// different barriers. This reports all three, for a barrier that has just completed.
void checkBarrier(const Workgroup& workgroup, std::span<const BarrierArrival> arrivals, Reporter& reporter);
}  // namespace swell::sim
