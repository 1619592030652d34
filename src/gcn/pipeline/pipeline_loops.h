#pragma once

namespace swell {
class Function;
struct Target;

/// Overlaps the iterations of innermost loops, so that later iterations' loads are in flight while one computes,
/// where that saves time and costs no occupancy.
/// Needs: selected code before `linearize`, without dead instructions.
/// Leaves: ordered loops; predicated instructions; dead instructions in the epilogs.
/// Cost: linear.
void pipelineLoops(Function& function, const Target& target);
}  // namespace swell
