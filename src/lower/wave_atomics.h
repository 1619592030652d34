#pragma once

namespace swell {
class Function;
struct Target;

/// Has the first active lane do an integer atomic for the whole wave, where all lanes bring the same address and value.
/// Each lane still gets the old value that it would have seen in the order of the lanes.
/// Needs: `markDivergence`. Returns whether it added blocks, which are then in no order and not marked.
/// Cost: linear.
bool combineWaveAtomics(Function& function, const Target& target);
}  // namespace swell
