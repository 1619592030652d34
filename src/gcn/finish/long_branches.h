#pragma once

namespace swell {
class Function;
struct Target;

/// Sends each branch whose target lies beyond its 16-bit reach through a block that computes the address.
/// Needs: the final instructions. Leaves: Function::resources covering the SGPR pairs that it takes.
/// Cost: linear.
void relaxLongBranches(Function& function, const Target& target);
}  // namespace swell
