#pragma once

namespace swell {
class Function;
struct Target;

/// Folds constant branches, turns branches over a few harmless instructions into selects, and removes the blocks that
/// only pass control on.
/// Needs: generic code in any order. Leaves: reachable blocks, in reverse postorder if anything changed. Cost: linear.
void simplifyFlow(Function& function, const Target& target);

/// The same for code as a front end leaves it, where it also joins the branches of `a && b` and of `a || b`.
/// Returns whether a branch became a select or a part of another's condition.
bool simplifyBranches(Function& function, const Target& target);
}  // namespace swell
