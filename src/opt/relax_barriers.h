#pragma once

namespace swell {
class Function;
struct Target;

/// Finds the loops whose barriers have no global memory to order. Their fences may skip it, and their loads run ahead.
/// Needs: `orderBlocks`. Cost: a bounded number of sweeps, and none unless a loop has a barrier.
void relaxBarriers(Function& function, const Target& target);
}  // namespace swell
