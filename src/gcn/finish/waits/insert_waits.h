#pragma once

namespace swell {
class Function;
struct Target;

/// Puts the weakest sufficient wait before each use of a register that has a load in flight, and the full waits that
/// calls, returns and old barriers need. A wave that ends with only stores in flight first hands back its VGPRs.
/// Needs: hardware registers and the final order of blocks and instructions.
/// Leaves: the flow graph unchanged, and no wait that was already there any weaker, but for the memory model's.
/// Cost: linear; a loop is revisited only while the state at its header grows.
void insertWaits(Function& function, const Target& target);
}  // namespace swell
