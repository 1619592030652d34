#pragma once

namespace swell {
class Function;
struct Target;

/// Lowers EarlyTerminate to a branch to one exit block, and chain calls to a TailCall under their mask. A shader
/// runs off its end into the epilog, so a ReturnToEpilog elsewhere jumps to an empty last block. Jumps to the next
/// block go.
/// Needs: hardware registers and the final order of blocks.
/// Cost: linear.
void lowerLateBranches(Function& function, const Target& target);
}  // namespace swell
