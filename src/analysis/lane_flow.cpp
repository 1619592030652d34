#include "analysis/lane_flow.h"

#include "ir/edit_blocks.h"

namespace swell {
LaneFlow::LaneFlow(const Function& function, const Dominators& dominators)
    : function_(function), dominators_(dominators), blocks_(function.blockCount()), plainJumps_(function.blockCount()) {
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const BlockList& succs = function.blocks[at].succs;
    BlockState& state = blocks_[at];
    state.parkedFrom = BlockId(at);
    if (succs.empty()) continue;
    state.near = std::min(succs.front(), succs.back());
    if (succs.size() == 2) state.far = std::max(succs[0], succs[1]);
    plainJumps_.set(at, index(std::max(succs.front(), succs.back())));
  }
}

void LaneFlow::parkFarthestEdge(BlockId from) {
  BlockState& state = blocks_[index(from)];
  if (state.far != BlockId::None && !state.parksFar) {
    state.parksFar = true;
    plainJumps_.set(index(from), index(state.near));
    parked_.push_back({from, state.far});
  } else {
    state.parksNear = true;
    plainJumps_.set(index(from), 0);
    parked_.push_back({from, state.near});
  }
}

/// Marks the loops between the two as leaking, and returns the outermost one's header, or else `from`.
BlockId LaneFlow::leaveLoops(BlockId from, BlockId to) {
  BlockId outermost = from;
  for (BlockId loop = function_[from].loop; !loopContains(function_, loop, to); loop = function_[loop].parentLoop) {
    if (!leaks(loop)) newLeakingLoops.push_back(loop);
    blocks_[index(loop)].leaks = true;
    outermost = loop;
  }
  return outermost;
}

void LaneFlow::partLanesAt(BlockId block) {
  if (!partsLanes(block)) parkFarthestEdge(block);
  while (!parked_.empty()) {
    const auto [from, to] = parked_.back();
    parked_.pop_back();
    if (!gathers(to)) {
      newGatherers.push_back(to);
      // The wave may now come here from an exit of those loops that passes by the block's dominator.
      leaveLoops(dominators_.parent(to), to);
    }
    // Lanes that left a loop stay parked through all of its later iterations.
    const uint32_t first = index(leaveLoops(from, to)), end = index(parkedFrom(to));
    if (first >= end) continue;
    blocks_[index(to)].parkedFrom = BlockId(first);
    const auto nextJumpOver = [&](uint32_t start) { return plainJumps_.findBeyond(start, end, index(to)); };
    for (uint32_t at = nextJumpOver(first); at != end; at = nextJumpOver(at)) parkFarthestEdge(BlockId(at));
  }
}
}  // namespace swell
