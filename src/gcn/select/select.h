#pragma once

namespace swell {
class Function;
struct Target;

/// Turns generic instructions into machine instructions, on the scalar unit where the work is uniform.
/// Needs: `markDivergence` and `keepLeakedValues`.
/// Leaves: SSA machine code on the same flow graph. A branch that parts the lanes is a LaneBranch, whose first block
///   is the nearer one, until `linearize` lowers it. Copies and constants are made where they are needed, for
///   `combine`.
/// Cost: one sweep backwards, so that what a pattern swallows is never selected.
void selectInstructions(Function& function, const Target& target);
}  // namespace swell
