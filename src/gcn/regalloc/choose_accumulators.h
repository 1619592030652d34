#pragma once

namespace swell {
class Liveness;
}  // namespace swell

namespace swell::regalloc {
struct Allocation;

/// Where the VGPRs do not suffice and the budget has accumulator registers, moves webs there: first those that only
/// matrix instructions, loads and stores touch, then those that need the fewest copies. Returns whether it changed
/// the code, which leaves `liveness` out of date.
bool chooseAccumulators(Allocation& allocation, const Liveness& liveness, uint32_t peakVgprs);
}  // namespace swell::regalloc
