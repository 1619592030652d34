#pragma once

namespace swell {
class Function;
struct Target;

/// Removes the pseudo instructions that only steered earlier passes.
/// Needs: scheduling done. Cost: linear.
void removeMarkers(Function& function, const Target& target);
}  // namespace swell
