#pragma once

#include <cstdint>

namespace swell {
class Function;
struct Target;

/// The most instructions that unrolling may add to a function, over all its rounds.
constexpr uint64_t kUnrollingBudget = uint64_t{1} << 18;

/// Replaces a loop whose trips can be counted by a copy of its body for each: if a pragma asks for it, if it frees a
/// private array, or if the result is small. A whole nest can go at once. What it copies is taken off `budget`.
/// Returns whether it changed anything.
/// Needs: resolved sources, and reachable blocks in reverse postorder.
/// Leaves: the same, with the counters' arithmetic still to be folded.
/// Cost: that of FlowEditor on the result.
bool unrollLoopsFully(Function& function, uint64_t& budget);

/// Makes each trip do the work of several, as a pragma asks or where a small loop has a constant count. The tests
/// between the copies go if the count allows it; a loop without convergent operations may get a second loop for the
/// trips that are left over. The contract is otherwise the same.
bool unrollLoopsPartly(Function& function, uint64_t& budget);
}  // namespace swell
