#pragma once

namespace swell {
class Function;
struct Target;

/// Turns each frame object whose address goes only into plain loads and stores at constant offsets into values: one for
/// each dword, or for each narrower piece that is stored. Returns whether there was any.
/// Needs: resolved sources, and no unreachable block.
/// Leaves: the flow graph unchanged, and the remaining frame objects renumbered.
/// Cost: linear, plus the dominance frontiers of each piece's stores.
bool splitAggregates(Function& function, const Target& target);

/// The same, and a small array that is indexed at run time becomes a tuple.
/// Also needs: each value defined in an earlier block than its uses, or earlier in the same, as import leaves it.
void promotePrivateMemory(Function& function, const Target& target);
}  // namespace swell
