#pragma once

namespace swell {
class Function;
struct Target;

/// In a function that flushes f32 denormals, turns them on around each run of instructions with NeedsDenormals.
/// Needs: the final order of instructions. Leaves: the function's own mode at every call and between blocks.
/// Cost: linear.
void switchFloatModes(Function& function, const Target& target);
}  // namespace swell
