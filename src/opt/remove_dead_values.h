#pragma once

namespace swell {
class Function;
struct Target;

/// Deletes the generic instructions that no side effect depends on, dead cycles of phis included, and cuts the unread
/// ends off loads.
/// Cost: linear.
void removeDeadValues(Function& function, const Target& target);
}  // namespace swell
