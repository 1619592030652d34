#pragma once

namespace swell {
class Function;
struct Target;

/// Turns IndirectRead and IndirectWrite into moves, by M0 or between s_set_gpr_idx_on and _off.
/// Needs: hardware registers.
/// Leaves: each run in GPR-index mode bundled, since any other vector instruction in it would be indexed too.
void expandIndexedMoves(Function& function, const Target& target);

/// Leaves GPR-index mode on between two runs with the same index and mode, if only scalar code lies between.
void mergeIndexModes(Function& function, const Target& target);
}  // namespace swell
