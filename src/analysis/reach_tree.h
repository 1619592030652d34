#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace swell {
/// Holds how far something at each position reaches, and finds the positions in a range that reach beyond a bound.
class ReachTree {
 public:
  explicit ReachTree(uint32_t positions) {
    while (leaves_ < positions) leaves_ *= 2;
    farthest_.resize(2 * size_t{leaves_});
  }

  uint32_t at(uint32_t position) const { return farthest_[leaves_ + position]; }

  void set(uint32_t position, uint32_t reach) {
    uint32_t node = leaves_ + position;
    for (farthest_[node] = reach; node > 1; node /= 2)
      farthest_[node / 2] = std::max(farthest_[node], farthest_[node ^ 1]);
  }

  /// The first position from `first` up to `end` that reaches beyond `bound`, or `end`.
  uint32_t findBeyond(uint32_t first, uint32_t end, uint32_t bound) const {
    if (first >= end) return end;
    uint32_t node = leaves_ + first;
    while (farthest_[node] <= bound) {
      while (node % 2) node /= 2;
      if (node == 0) return end;
      ++node;
    }
    while (node < leaves_) node = 2 * node + (farthest_[2 * size_t{node}] <= bound);
    return std::min(node - leaves_, end);
  }

 private:
  uint32_t leaves_ = 1;
  std::vector<uint32_t> farthest_;
};
}  // namespace swell
