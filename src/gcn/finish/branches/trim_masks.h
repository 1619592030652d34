#pragma once

namespace swell {
class Function;
struct Target;

/// Removes the work on exec that nothing reads: a restore that another follows, one before the end of the program, a
/// mask saved for such a restore. A compare that then only narrows exec becomes v_cmpx, and one that only decides a
/// uniform branch is tested in VCC.
/// Needs: hardware registers.
/// Leaves: the flow graph unchanged.
/// Cost: one sweep backwards, and one more over the blocks in loops.
void trimMasks(Function& function, const Target& target);
}  // namespace swell
