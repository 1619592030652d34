#include "analysis/block_order.h"

#include <algorithm>

#include "ir/function.h"

namespace swell {
LoopRuns::LoopRuns(const Function& function) : blocks_(function.blockCount()) {
  // Backwards, so that a loop can take in the whole of each loop that starts inside it.
  std::vector<uint32_t> later;
  for (uint32_t block = function.blockCount(); block-- > 0;) {
    uint32_t& last = blocks_[block].last;
    for (const BlockId pred : function.blocks[block].preds)
      if (index(pred) >= block && (last == kNoBlock || index(pred) > last)) last = index(pred);
    if (last == kNoBlock) continue;
    for (; !later.empty() && later.back() <= last; later.pop_back()) last = std::max(last, blocks_[later.back()].last);
    later.push_back(block);
  }
  uint32_t open = kNoBlock;
  for (uint32_t block = 0; block < function.blockCount(); ++block) {
    while (open != kNoBlock && blocks_[open].last < block) open = blocks_[open].parent;
    Entry& entry = blocks_[block];
    entry.depth = open == kNoBlock ? 0 : blocks_[open].depth;
    if (entry.last != kNoBlock) {
      entry.parent = open;
      entry.skip = open == kNoBlock ? block : skipFrom(open);
      ++entry.depth;
      open = block;
    }
    entry.innermost = open;
  }
}

/// Two skips of one length in a row make one of the next, as in the skew binary numbers.
uint32_t LoopRuns::skipFrom(uint32_t parent) const {
  const uint32_t once = blocks_[parent].skip, twice = blocks_[once].skip;
  return depth(parent) - depth(once) == depth(once) - depth(twice) ? twice : parent;
}

std::vector<Approach> findApproaches(const Function& function, Graph graph) {
  std::vector<Approach> approaches(function.blockCount());
  // Marking what a join has climbed keeps a join of many arms linear.
  std::vector<uint32_t> climbedFor(function.blockCount(), kNoBlock);
  for (uint32_t block = 1; block < function.blockCount(); ++block) {
    uint32_t top = kNoBlock, first = block;
    const auto climb = [&](uint32_t from) {
      first = std::min(first, approaches[from].firstBetween);
      return approaches[from].dominator;
    };
    const Block& join = function.blocks[block];
    for (const BlockId pred : graph == Graph::Logical ? join.logicalPreds : join.preds) {
      uint32_t at = index(pred);
      if (at >= block) continue;
      if (top == kNoBlock) top = at;
      while (at != top && climbedFor[at] != block) {
        uint32_t& lower = at > top ? at : top;
        climbedFor[lower] = block;
        lower = climb(lower);
      }
    }
    if (top == kNoBlock) top = 0;
    approaches[block] = {top, first, first == top + 1 ? approaches[top].unbrokenFrom : block};
  }
  return approaches;
}
}  // namespace swell
