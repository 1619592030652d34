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

/// OpenCL and HIP demand that all waves meet at the same barrier. Triton keeps half of them a barrier behind on
/// purpose, so that they load while the others multiply.
enum class Meeting : uint8_t { AtTheSameBarrier, AtAnyBarrier };

/// The hardware counts waves, and lets them pass even if lanes are masked off, waves have ended, or they wait at
/// different barriers. This reports all three, for a barrier that has just completed.
void checkBarrier(const Workgroup& workgroup, std::span<const BarrierArrival> arrivals, Meeting meeting,
                  Reporter& reporter);
}  // namespace swell::sim
