#pragma once

namespace swell {
class Function;
struct Target;

/// Turns each frame object whose address goes only into plain loads and stores into values, one for each dword. A small
/// array that is indexed at run time becomes a tuple.
/// Needs: each value defined in an earlier block than its uses, or earlier in the same, as import leaves it.
/// Leaves: the flow graph unchanged, the remaining frame objects renumbered, and some dead phis.
/// Cost: linear, plus the dominance frontiers of each dword's stores.
void promotePrivateMemory(Function& function, const Target& target);
}  // namespace swell
