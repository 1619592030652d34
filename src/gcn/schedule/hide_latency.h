#pragma once

#include <vector>

#include "gcn/schedule/block_graph.h"

namespace swell {
/// How many live dwords a move may lead to. A move that adds none is always allowed.
struct PressureLimits {
  Pressure forLoads;       ///< for loads and their addresses
  Pressure forArithmetic;  ///< for what only fills a stall
  uint32_t vectorsKept;    ///< what the block's own order needs beyond this is taken to be spilled
};

/// Orders a block from the top down. It follows the order that the block has, but starts each load, with what its
/// address needs, as early as its latency asks, and fills stalls with later work. It keeps the pressure at every node
/// still to come, so that it can tell whether a move fits.
class LatencyHider {
 public:
  const std::vector<uint32_t>& order(const BlockGraph& graph, Pressure onEntry, const PressureLimits& limits);

 private:
  static constexpr uint32_t kNever = 0xffffffff;

  /// When a node's successors may start: those that only follow it, and those that read its result.
  struct Times {
    uint32_t issuedAt = kNever, resultAt = kNever;
  };
  /// A load that has not been issued, and is not worth another try until the head or the time gets this far.
  struct Candidate {
    uint32_t node;
    uint32_t retryAtHead, retryAtTime = kNever;
  };

  void prepare(Pressure onEntry);
  void findCandidates(uint32_t start);
  void orderRegion(uint32_t start);
  bool isIssued(uint32_t node) const { return times_[node].issuedAt != kNever; }
  uint32_t readyAt(uint32_t node) const;
  void issue(uint32_t node);

  void hoistLoads();
  bool tryToHoist(Candidate& candidate);
  bool collectSlice(Candidate& candidate);
  void fillStall(uint32_t until);
  /// The last node before which `nodes`, in rising order, would not fit if issued now; kNever if they fit.
  uint32_t findCrowding(std::span<const uint32_t> nodes, const Pressure& limit);
  void addToProfile(unsigned file, uint32_t end, int32_t change);

  const BlockGraph* graph_ = nullptr;
  PressureLimits limits_;
  std::vector<Times> times_;
  std::vector<uint32_t> order_, readsLeft_, firstUse_, cyclesBefore_, slice_;
  std::vector<int32_t> profile_[2];  ///< for each File, the pressure just before each node that is still to come
  std::vector<Candidate> candidates_;
  uint32_t firstCandidate_ = 0, nextTryAtHead_ = 0, nextTryAtTime_ = 0;
  uint32_t head_ = 0, regionEnd_ = 0;  ///< the first node that has not been issued, and the next barrier
  uint32_t now_ = 0, matrixFreeAt_ = 0;
};
}  // namespace swell
