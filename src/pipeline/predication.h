#pragma once

#include <cstdint>

namespace swell {
class Function;
struct Target;

/// An InstFlag. The instruction runs only in the lanes of its last source but one; its last source is the block's
/// exec. Both are Implicit. To the scheduler and the allocator it is an instruction like any other, since nothing
/// reads its results in the other lanes.
constexpr uint32_t kPredicated = 1U << 30;

/// Puts the writes of exec around each run of predicated instructions. Needs: hardware registers. Cost: linear.
void expandPredication(Function& function, const Target& target);
}  // namespace swell
