#pragma once

#include "gcn/regalloc/allocation.h"

namespace swell::regalloc {
/// Starts each reload of a vector value as far ahead of its use as scratch takes to answer, while no more than `limit`
/// VGPRs are live. Returns whether any has moved, which leaves `liveness` out of date.
/// Cost: a bounded walk for each reload.
bool hoistReloads(Allocation& allocation, const Liveness& liveness, unsigned limit);
}  // namespace swell::regalloc
