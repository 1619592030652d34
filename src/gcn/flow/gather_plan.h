#pragma once

#include <vector>

#include "analysis/lane_flow.h"

namespace swell {
/// How a block gets back the lanes that are parked for it.
enum class Gathering : uint8_t {
  None,
  Needless,  ///< the block only ends the program
  Restore,   ///< exec as it was at the end of the root
  If,        ///< the root's SI_IF gives the mask
  Else,      ///< the SI_ELSE before another block gives it
  Collect,   ///< each edge adds its lanes to it
};

struct GatherPlan {
  Gathering how = Gathering::None;
  /// The last block before it that all of its lanes pass, once for each time that they come here.
  BlockId root = BlockId::None;
  bool getsAllOfRoot = false;
  /// SI_END_CF lets an SI_IF save all of exec. That needs all of the root's lanes here, and at an SI_ELSE all of the
  /// first arm's in exec.
  bool mayRestoreAll = false;
  bool hasPlainEdge = false;          ///< lanes may arrive in exec
  BlockId skipsTo = BlockId::None;    ///< where the wave goes if the block turns out to have no lanes
  BlockId elseParks = BlockId::None;  ///< the block for which an SI_ELSE before this one parks the lanes that arrive

  /// Of any block: where the wave goes from its end if no lanes are left.
  BlockId nextGatherer = BlockId::None;
};

/// A plan for each block of selected code.
std::vector<GatherPlan> planGathering(const Function& function, const Dominators& dominators, const LaneFlow& flow);

inline bool parksEdge(const LaneFlow& flow, BlockId from, BlockId to) {
  return to == flow.nearSuccessor(from) ? flow.parksNear(from) : flow.partsLanes(from);
}
}  // namespace swell
