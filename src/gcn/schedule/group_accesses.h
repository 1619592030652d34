#pragma once

#include <span>
#include <vector>

#include "gcn/schedule/block_graph.h"

namespace swell {
/// An access waits for the vector unit to hand its results over, and a run of accesses waits only once. So where
/// accesses alternate with a little arithmetic, the arithmetic goes first:
///
///   a = ...; load a; b = ...; load b   ->   a = ...; b = ...; load a; load b
class AccessGrouper {
 public:
  /// `vectorsOnEntry` dwords are live at first, and no move may bring that beyond `mostVectors`.
  std::span<const uint32_t> order(const BlockGraph& graph, std::span<const uint32_t> given, uint32_t vectorsOnEntry,
                                  uint32_t mostVectors);

 private:
  bool followsGroup(const BlockGraph& graph, uint32_t node) const;
  void closeGroup();

  std::vector<uint32_t> order_, readsLeft_;
  std::vector<uint8_t> isInGroup_;
  std::vector<uint32_t> group_;  ///< accesses that are not in `order_` yet
  size_t groupPlace_ = 0;        ///< where the last of them stood
  int32_t groupGrowth_ = 0;      ///< the VGPRs that they keep alive by waiting, less those that they do not fill yet
};
}  // namespace swell
