#pragma once

namespace swell {
class Function;
struct Target;

/// Sends an edge past the branches that the constants on it decide, through a copy of the few instructions on the way.
/// That undoes what front ends make of `&&`, of `||`, and of a `break` or `return` out of a scope with variables.
/// Returns whether it changed anything.
/// Needs: resolved sources, and reachable blocks in reverse postorder. Leaves: the same, and no new way into a loop.
/// Cost: that of FlowEditor; the search from each edge is bounded.
bool threadJumps(Function& function, const Target& target);
}  // namespace swell
