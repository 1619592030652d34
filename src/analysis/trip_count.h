#pragma once

#include <optional>

#include "analysis/loop_nest.h"
#include "ir/generic.h"

namespace swell {
/// A branch that each trip round a loop passes, and that stays in the loop only while `tested` compares so to `bound`.
struct CountedExit {
  BlockId block = BlockId::None, inside = BlockId::None, outside = BlockId::None;
  IntPredicate predicate = IntPredicate::Ne;
  Operand tested, bound;
  int64_t step = 0;  ///< what `tested` grows by in each trip; 0 if it changes in another way
  /// Whether the branch asks nothing else. If it does, it may leave earlier.
  bool isWholeCondition = true;
  /// How often the comparison holds before it fails, if that is a constant.
  std::optional<uint64_t> passes;
};

/// Finds the exit that bounds a loop, by a counter that is a phi of its header. One with a constant count is preferred.
/// Without one, the bound is the same in each trip, and is computed outside the loop or in its header.
/// Needs: resolved sources. `blockOfValue` gives the block that defines each value. Cost: linear in the loop's own
/// blocks.
std::optional<CountedExit> findCountedExit(const Function& function, const LoopNest& nest, uint32_t loop,
                                           const std::vector<BlockId>& blockOfValue);
}  // namespace swell
