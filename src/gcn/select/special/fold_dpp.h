#pragma once

namespace swell {
class Function;
struct Target;

/// t = v_mov_b32_dpp x; r = op t, y  ->  r = op_dpp x, y
/// Needs: machine code in SSA form. Leaves: the moves, for dead code removal. Cost: linear.
void foldDppMoves(Function& function, const Target& target);
}  // namespace swell
