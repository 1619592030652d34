#pragma once

namespace swell {
class Function;
struct Target;

/// Where a 64-bit shift also reads the VGPR after its amount, takes the amount out of a register that may be the wave's
/// last: v7, v15 and so on, if the function does not use the next.
/// Needs: hardware registers, and no waits yet. Leaves: the same registers in use. Cost: linear.
void moveShiftAmounts(Function& function, const Target& target);
}  // namespace swell
