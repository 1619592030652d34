#pragma once

#include <cstdint>

namespace swell {
class Function;

/// Whether every wave of a workgroup is sure to pass the same barriers among the first `endBlock` blocks of a kernel,
/// each as often, before any goes beyond those blocks.
/// Needs: generic code with ordered loops, none of which spans `endBlock`. Cost: a bounded number of sweeps.
bool wavesMeetAtSameBarriers(const Function& function, uint32_t endBlock);
}  // namespace swell
