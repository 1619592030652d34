#pragma once

namespace swell {
class Function;
struct Target;

/// Puts the writes of exec around each run of predicated instructions. Needs: hardware registers. Cost: linear.
void expandPredication(Function& function, const Target& target);
}  // namespace swell
