#pragma once

namespace swell {
class Function;
struct Target;

/// Makes each WaveReduce a scalar loop over the active lanes, and a StackAllocate take the most that a lane asks for.
/// Needs: `markDivergence`. Leaves: only reductions of uniform values. Returns whether it added blocks, which are then
///   in no order and not marked.
/// Cost: linear.
bool expandWaveReductions(Function& function, const Target& target);
}  // namespace swell
