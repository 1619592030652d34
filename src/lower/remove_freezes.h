#pragma once

namespace swell {
class Function;
struct Target;

/// Replaces each Freeze by its source. Selection may fold one instruction into several readers, each in its own way, so
/// the arithmetic that leads up to a Freeze loses the promises that would let those ways differ.
/// Needs: that no later pass reasons from flags through a phi or through memory.
/// Leaves: no Freeze. Cost: linear.
void removeFreezes(Function& function, const Target& target);
}  // namespace swell
