#pragma once

namespace swell {
class Function;
struct Target;

/// Folds constants through arithmetic, phis and branches, in one sweep that skips the blocks that turn out never to
/// run. It merges an instruction with an equal one that dominates it, a load with the load or store that last left its
/// bytes, and a condition with the branch that has decided it. Unlike `simplify`, it takes code that is not legal yet,
/// and lowers nothing. Returns whether a loop lost a phi only at the end, so that another run may find more.
/// Needs: reachable blocks in reverse postorder. Leaves: the same, resolved sources, and some dead instructions.
/// Cost: linear; the search for what may have overwritten a load is bounded.
bool propagateValues(Function& function, const Target& target);
}  // namespace swell
