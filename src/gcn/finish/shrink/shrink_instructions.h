#pragma once

namespace swell {
class Function;
struct Target;

/// Gives each instruction its shortest encoding, and drops the compares with zero whose answer is in SCC already.
/// Needs: hardware registers. Leaves: the same values in the same registers. Cost: linear.
void shrinkInstructions(Function& function, const Target& target);
}  // namespace swell
