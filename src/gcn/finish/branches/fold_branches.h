#pragma once

namespace swell {
class Function;
struct Target;

/// Threads jumps through empty blocks, removes what nothing reaches, turns branches round so that they fall through,
/// ends the program where it would jump to its end, and joins a block to the one that alone falls into it.
/// Needs: no phis.
/// Leaves: the blocks in their order, and loops still ordered, though one may now have several back edges.
/// Cost: linear in the blocks; it does not look at their bodies.
void foldBranches(Function& function, const Target& target);
}  // namespace swell
