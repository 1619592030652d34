#pragma once

namespace swell {
class Function;
struct Target;

/// Lets a 64-bit division by a variable take the 32-bit way, a quarter as long, when both operands turn out to fit.
/// Sizes and indices nearly always do. A quotient and a remainder of the same operands share one branch.
/// Needs: generic code before `legalize`. Leaves: the blocks in reverse postorder. Cost: linear.
void bypassWideDivisions(Function& function, const Target& target);
}  // namespace swell
