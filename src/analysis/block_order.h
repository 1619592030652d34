#pragma once

#include <cstdint>
#include <vector>

#include "analysis/dominators.h"

namespace swell {
constexpr uint32_t kNoBlock = 0xffffffff;

/// The loops of a function, read off its backward edges: each is a run of blocks, and they nest.
class LoopRuns {
 public:
  explicit LoopRuns(const Function& function);

  /// The header of the innermost loop around `block`, or kNoBlock.
  uint32_t innermost(uint32_t block) const { return blocks_[block].innermost; }
  uint32_t depth(uint32_t block) const { return blocks_[block].depth; }
  uint32_t parent(uint32_t header) const { return blocks_[header].parent; }
  uint32_t last(uint32_t header) const { return blocks_[header].last; }
  /// The outermost loop around `block` that starts after block `after`, or kNoBlock. Cost: a logarithm of the depth.
  uint32_t outermostAfter(uint32_t block, uint32_t after) const {
    const auto startsAfter = [&](uint32_t loop) { return loop != kNoBlock && loop > after; };
    uint32_t loop = innermost(block);
    if (!startsAfter(loop)) return kNoBlock;
    while (startsAfter(parent(loop))) loop = startsAfter(blocks_[loop].skip) ? blocks_[loop].skip : parent(loop);
    return loop;
  }

 private:
  uint32_t skipFrom(uint32_t parent) const;

  struct Entry {
    uint32_t innermost = kNoBlock, parent = kNoBlock, last = kNoBlock, depth = 0;
    uint32_t skip = kNoBlock;  ///< of a header: a loop further out, or itself if there is none
  };
  std::vector<Entry> blocks_;
};

/// How the blocks on the way to each block lie in the order, for the linear or the logical graph.
struct Approach {
  uint32_t dominator = 0;  ///< the immediate one; the entry for a block that nothing reaches
  /// The first block that lies on a path from `dominator`, or the block itself. Those before it are off the way.
  uint32_t firstBetween = 0;
  /// The highest dominator, or the block itself, from which the way here leaves no block out.
  uint32_t unbrokenFrom = 0;
};
std::vector<Approach> findApproaches(const Function& function, Graph graph);
}  // namespace swell
