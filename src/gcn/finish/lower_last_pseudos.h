#pragma once

namespace swell {
class Function;
struct Target;

/// Removes the pseudo instructions that only steered earlier passes, and makes a TailCall a jump.
/// Needs: the waits in place. Cost: linear.
void lowerLastPseudos(Function& function, const Target& target);
}  // namespace swell
