#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "analysis/block_order.h"
#include "ir/function.h"

namespace swell {
/// The points from `start` up to, but not including, `end`.
struct Segment {
  uint32_t start = 0, end = 0;
  /// The dword, as Liveness::dwordIndex numbers it, that this one is a copy of; else its own number.
  uint32_t content = 0;
};

/// Live dwords. `vector` counts accumulator values too.
struct Pressure {
  uint32_t scalar = 0, vector = 0;
};
inline Pressure higherOf(const Pressure& one, const Pressure& other) {
  return {std::max(one.scalar, other.scalar), std::max(one.vector, other.vector)};
}
struct BlockPressure {
  Pressure entry;  ///< with the block's phis
  Pressure exit;   ///< with the sources of its successors' phis
  Pressure peak;
};
constexpr unsigned kBankCount = 3;

/// Where each dword of each value is live, as segments over the order of the blocks: vector values along the logical
/// graph if there is one, scalars along the linear graph.
///
/// A block has a point for its entry, one for each instruction, and one for its exit. An instruction's point stands
/// for the state just after it, so a result is live at the point of its instruction and a last use is not, unless the
/// source is flagged EarlyClobber. Phis write at the entry and read at their predecessors' exits.
/// The segments may cover more than the paths to the uses do, never less. A dword that is undefined, or that a copy
/// writes and nothing reads, has none.
///
/// Needs: SSA, with each definition before its uses in the order of the blocks. Cost: linear.
class Liveness {
 public:
  explicit Liveness(const Function& function);

  uint32_t pointCount() const { return blockStart_.back(); }
  uint32_t entryPoint(uint32_t block) const { return blockStart_[block]; }
  uint32_t exitPoint(uint32_t block) const { return blockStart_[block + 1] - 1; }

  /// Numbers the dwords of all values densely.
  uint32_t dwordIndex(uint32_t value, unsigned dword = 0) const { return firstDword_[value] + dword; }
  uint32_t dwordCount() const { return firstDword_.back(); }
  /// In order, and apart.
  std::span<const Segment> segments(uint32_t dwordIndex) const {
    return {segments_.data() + runs_[dwordIndex].first, runs_[dwordIndex].count};
  }
  bool isLiveAt(uint32_t dwordIndex, uint32_t point) const;

  /// A bit for each dword of `value` that is live at the exit of `block`. Reordering a block does not change it.
  uint32_t liveOutDwords(ValueId value, BlockId block) const;
  bool livesOut(ValueId value, BlockId block) const { return liveOutDwords(value, block) != 0; }
  /// For each block.
  std::vector<BlockPressure> blockPressures() const;
  /// The live dwords of one bank at each point, but for the values that `isLeftOut` marks.
  std::vector<uint32_t> pressureAtPoints(Bank bank, std::span<const uint8_t> isLeftOut = {}) const;
  /// The most of those, for each bank. `isLeftOut` has an entry for each value.
  std::array<uint32_t, kBankCount> peakPressures(std::span<const uint8_t> isLeftOut) const;

  const LoopRuns& loops() const { return loops_; }
  const std::vector<Approach>& approaches(Bank bank) const {
    return bank != Bank::Scalar && function_.hasLogicalGraph ? logical_ : linear_;
  }
  /// The predecessors that the sources of a phi of `bank` in `block` stand for.
  static const BlockList& phiPreds(const Function& function, const Block& block, Bank bank) {
    return bank != Bank::Scalar && function.hasLogicalGraph ? block.logicalPreds : block.preds;
  }

 private:
  friend class LivenessBuilder;
  struct Run {
    uint32_t first = 0, count = 0;
  };

  template <class Visit>
  void forEachSegmentOf(uint32_t value, Visit&& visit) const {
    for (uint32_t dword = firstDword_[value]; dword < firstDword_[value + 1]; ++dword)
      for (const Segment& segment : segments(dword)) visit(segment);
  }

  const Function& function_;
  LoopRuns loops_;
  std::vector<Approach> linear_, logical_;
  std::vector<uint32_t> blockStart_, firstDword_;
  std::vector<Run> runs_;
  std::vector<Segment> segments_;
};
}  // namespace swell
