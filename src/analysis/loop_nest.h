#pragma once

#include <vector>

#include "analysis/dominators.h"

namespace swell {
/// The natural loops of generic code in any shape, before `orderBlocks` has given them one.
/// Needs: reachable blocks in reverse postorder. It describes the blocks that there are when it is built.
/// Cost: near linear.
class LoopNest {
 public:
  static constexpr uint32_t kNone = ~0U;
  struct Loop {
    BlockId header;
    uint32_t parent = kNone;
    uint32_t depth = 0;  ///< 0 for an outermost loop
    BlockList latches;
    std::vector<BlockId> ownBlocks;  ///< those in no inner loop, in their order
    bool hasInnerLoop = false;
  };

  explicit LoopNest(Function& function);
  /// Whether it is worth building one.
  static bool hasBackwardEdge(const Function& function);

  /// Each loop comes before those inside it.
  const std::vector<Loop>& loops() const { return loops_; }
  /// The innermost one, or kNone.
  uint32_t loopOf(BlockId block) const { return loopOfBlock_[index(block)]; }
  /// In constant time.
  bool contains(uint32_t loop, BlockId block) const {
    return loopOf(block) != kNone && spans_[loopOf(block)].first - spans_[loop].first < spans_[loop].size;
  }
  const Dominators& dominators() const { return dominators_; }

 private:
  /// Of a loop and those inside it, in a preorder of the nest.
  struct Span {
    uint32_t first = 0, size = 1;
  };
  void numberSpans();

  Dominators dominators_;
  std::vector<Loop> loops_;
  std::vector<Span> spans_;
  std::vector<uint32_t> loopOfBlock_;
};
}  // namespace swell
