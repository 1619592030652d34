#pragma once

namespace swell {
class Function;
struct Target;

/// Turns SiIf, SiElse, SiIfBreak, SiLoop, SiEndCf and SiWaterfallLoop into code on the exec mask.
/// Needs: machine code, in SSA form or not.
/// Leaves: with a logical graph, the same blocks, since the allocator may yet put vector code into any of them.
///   Without one, a restore that an enclosing one follows is dropped, and so is a block that this empties.
/// Cost: linear.
void lowerControlFlow(Function& function, const Target& target);
}  // namespace swell
