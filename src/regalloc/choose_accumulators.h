#pragma once

namespace swell {
struct Allocation;
class Liveness;

/// Where the VGPRs do not suffice and the budget has accumulator registers, moves webs there: first those that only
/// matrix instructions, loads and stores touch, then those that need the fewest copies. Returns whether it changed
/// the code, which leaves `liveness` out of date.
bool chooseAccumulators(Allocation& allocation, const Liveness& liveness);
}  // namespace swell
