#pragma once

namespace swell {
class Function;
struct Target;

/// Moves the test of a `while` loop from its top to its bottom, with a copy before the loop. A trip then takes one
/// branch, and the body always runs once the loop is entered, so that what it loads can be hoisted.
/// Returns whether it changed anything.
/// Needs: resolved sources, and reachable blocks in reverse postorder. Leaves: the same. Cost: that of FlowEditor.
bool rotateLoops(Function& function, const Target& target);
}  // namespace swell
