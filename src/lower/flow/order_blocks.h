#pragma once

namespace swell {
class Function;
struct Target;

/// Gives generic code the shape that every later pass relies on.
/// Needs: any flow graph.
/// Leaves: no unreachable block and no irreducible region; at most one Return, in the last block, and no Unreachable;
///   ordered loops, each with a preheader that only jumps to it, one latch, and exit blocks that only it reaches. A
///   header's predecessors are its preheader and then its latch. The blocks that a block dominates follow it without a
///   gap, but for those that leave its loop, which come after the loop.
/// Cost: near linear; an irreducible region costs its size for each level of nesting.
void orderBlocks(Function& function, const Target& target);
}  // namespace swell
