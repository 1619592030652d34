#pragma once

#include <vector>

#include "analysis/block_order.h"

namespace swell::regalloc {
/// Answers in constant time whether one block dominates another, by numbering the tree so that each subtree is a run.
class Dominance {
 public:
  explicit Dominance(const std::vector<Approach>& approaches) : first_(approaches.size()), size_(approaches.size(), 1) {
    for (size_t block = approaches.size(); block-- > 1;) size_[approaches[block].dominator] += size_[block];
    std::vector<uint32_t> nextFree(approaches.size(), 1);
    for (size_t block = 1; block < approaches.size(); ++block) {
      first_[block] = nextFree[approaches[block].dominator];
      nextFree[approaches[block].dominator] += size_[block];
      nextFree[block] = first_[block] + 1;
    }
  }

  bool dominates(uint32_t upper, uint32_t lower) const { return first_[lower] - first_[upper] < size_[upper]; }

 private:
  std::vector<uint32_t> first_, size_;
};
}  // namespace swell::regalloc
