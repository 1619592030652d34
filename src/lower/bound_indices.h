#pragma once

namespace swell {
class Function;
struct Target;

/// Keeps each index into a tuple within that tuple. One that is out of range only makes the result poison, but the
/// hardware would reach another value's register with it. Returns whether it added instructions.
/// Cost: linear.
bool boundIndices(Function& function, const Target& target);
}  // namespace swell
