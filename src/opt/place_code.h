#pragma once

namespace swell {
class Function;
struct Target;

/// Moves what a loop always computes, and always alike, to its preheader, and the first load from each line of a
/// kernel's arguments to the entry. Needs: `orderBlocks`. Cost: linear; an instruction leaves a bounded number of
/// loops.
void hoistInvariants(Function& function, const Target& target);
/// The same, and for a load whose memory nothing in the loop may change.
void hoistLoadsAndInvariants(Function& function, const Target& target);

/// Moves an instruction down to the block that needs it, within its loop, where that lets a branch skip it or shortens
/// what is live. Needs: `orderBlocks`. Cost: linear; the search for a common dominator is bounded.
void sinkInstructions(Function& function, const Target& target);
/// The same, and for a load from LDS that only one arm of its block's branch needs.
void sinkLoadsAndInstructions(Function& function, const Target& target);
}  // namespace swell
