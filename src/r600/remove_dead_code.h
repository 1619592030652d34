#pragma once

namespace swell {
class Function;
struct Target;

namespace r600 {
/// Removes the selected instructions that no effect depends on, and turns unread results of the others Off.
/// Cost: linear.
void removeDeadCode(Function& function, const Target& target);
}  // namespace r600
}  // namespace swell
