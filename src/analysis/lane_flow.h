#pragma once

#include <vector>

#include "analysis/dominators.h"
#include "analysis/reach_tree.h"

namespace swell {
/// Where lanes wait when the wave walks the blocks in their order.
///
/// A branch that parts the lanes keeps those for its nearer successor, and *parks* the others for the farther one,
/// which *gathers* them in its turn. The wave may not jump over a block for which lanes may be parked, so an edge that
/// would is parked too. Everything else stays a plain jump. This is the whole analysis of control divergence: a Phi
/// differs between lanes because of the flow exactly if its block gathers.
///
/// Needs: the order of `orderBlocks`. Cost: a logarithm for each edge.
class LaneFlow {
 public:
  LaneFlow(const Function& function, const Dominators& dominators);

  /// Notes that the branch at the end of `block` parts the lanes, with all that follows from it.
  void partLanesAt(BlockId block);

  /// The successor that comes first, which for a latch is the header, and the other one.
  BlockId nearSuccessor(BlockId block) const { return blocks_[index(block)].near; }
  BlockId farSuccessor(BlockId block) const { return blocks_[index(block)].far; }

  bool partsLanes(BlockId block) const { return blocks_[index(block)].parksFar; }
  bool parksNear(BlockId block) const { return blocks_[index(block)].parksNear; }
  bool gathers(BlockId block) const { return parkedFrom(block) != block; }
  /// The first block at whose end lanes may be parked for `block`.
  BlockId parkedFrom(BlockId block) const { return blocks_[index(block)].parkedFrom; }
  /// Whether the scalars of a loop are no good after it, since lanes leave it at different times.
  bool leaks(BlockId header) const { return blocks_[index(header)].leaks; }

  /// What has changed since the caller last emptied these.
  std::vector<BlockId> newGatherers, newLeakingLoops;

 private:
  struct BlockState {
    BlockId near = BlockId::None, far = BlockId::None, parkedFrom = BlockId::None;
    bool parksNear = false, parksFar = false, leaks = false;
  };
  struct Edge {
    BlockId from, to;
  };

  void parkFarthestEdge(BlockId from);
  BlockId leaveLoops(BlockId from, BlockId to);

  const Function& function_;
  const Dominators& dominators_;
  std::vector<BlockState> blocks_;
  ReachTree plainJumps_;      ///< for each block, the farthest that it jumps to without parking
  std::vector<Edge> parked_;  ///< whose consequences are yet to be drawn
};
}  // namespace swell
