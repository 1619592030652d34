#pragma once

namespace swell {
class Function;
struct Target;

/// Orders each block: first for fewer registers where the pressure is highest, then, within the registers that leave
/// as many waves on a SIMD, so that loads start early and stalls are filled.
/// Needs: selected SSA code. Leaves: every instruction in its block, and Function::occupancy set.
/// Cost: linear; every search looks through a window.
void scheduleInstructions(Function& function, const Target& target);
}  // namespace swell
