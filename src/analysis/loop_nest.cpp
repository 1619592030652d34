#include "analysis/loop_nest.h"

#include <utility>

#include "analysis/natural_loops.h"

namespace swell {
bool LoopNest::hasBackwardEdge(const Function& function) {
  for (uint32_t at = 0; at < function.blockCount(); ++at)
    for (const BlockId succ : function.blocks[at].succs)
      if (index(succ) <= at) return true;
  return false;
}

LoopNest::LoopNest(Function& function) : dominators_(function), loopOfBlock_(function.blockCount(), kNone) {
  findLoops(function, dominators_);
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    if (block.loop == BlockId::None) continue;
    if (block.loop == BlockId(at)) {
      loopOfBlock_[at] = uint32_t(loops_.size());
      Loop& loop = loops_.emplace_back(Loop{.header = block.loop, .depth = block.loopDepth - 1});
      for (const BlockId pred : block.preds)
        if (dominators_.dominates(loop.header, pred)) loop.latches.push_back(pred);
      if (block.parentLoop != BlockId::None) loops_[loop.parent = loopOf(block.parentLoop)].hasInnerLoop = true;
    }
    loops_[loopOfBlock_[at] = loopOf(block.loop)].ownBlocks.push_back(BlockId(at));
  }
  numberSpans();
}

void LoopNest::numberSpans() {
  spans_.resize(loops_.size());
  for (size_t at = loops_.size(); at-- > 0;)
    if (loops_[at].parent != kNone) spans_[loops_[at].parent].size += spans_[at].size;
  std::vector<uint32_t> nextFree(loops_.size());
  uint32_t nextOutermost = 0;
  for (size_t at = 0; at < loops_.size(); ++at) {
    uint32_t& next = loops_[at].parent == kNone ? nextOutermost : nextFree[loops_[at].parent];
    spans_[at].first = std::exchange(next, next + spans_[at].size);
    nextFree[at] = spans_[at].first + 1;
  }
}
}  // namespace swell
