#pragma once

namespace swell {
class Function;
struct Target;

/// Makes one packed instruction of two additions, multiplications or fused ones on F16 or F32, where the target has it
/// and the operands already lie side by side: in code that works on vectors an element at a time.
/// Needs: resolved sources, no dead instructions, and blocks in reverse postorder.
/// Leaves: the flow graph unchanged, and Packs for `simplify` and `joinPhis` to fold. Cost: linear.
void pairFloats(Function& function, const Target& target);
}  // namespace swell
