#pragma once

namespace swell {
class Function;
struct Target;

/// Assembles the text of each InlineAsm into ordinary, Pinned instructions, so that waits and hazards see them.
/// Needs: hardware registers.
/// Leaves: no InlineAsm. A label or a branch in the text parts its block.
/// Cost: linear.
void expandInlineAsm(Function& function, const Target& target);
}  // namespace swell
