#pragma once

namespace swell {
class Function;
struct Target;

/// Folds constant branches, turns branches over a few harmless instructions into selects, and removes the blocks that
/// only pass control on.
/// Needs: generic code in any order. Leaves: reachable blocks, in reverse postorder if anything changed. Cost: linear.
void simplifyFlow(Function& function, const Target& target);
}  // namespace swell
