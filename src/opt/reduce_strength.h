#pragma once

namespace swell {
class Function;
struct Target;

/// Gives a value that grows by the same step in each iteration a phi of its own, where adding the step is clearly
/// cheaper than computing the value from the loop's counter. A loop gains only a few registers this way.
/// Needs: `orderBlocks`, `hoistInvariants`, and the guess at divergence that `simplify` leaves. Cost: linear.
void reduceLoopStrength(Function& function, const Target& target);
}  // namespace swell
