#include "opt/flow/sort_blocks.h"

#include <algorithm>
#include <utility>

#include "ir/edit_blocks.h"

namespace swell {
void sortBlocks(Function& function) {
  struct Visit {
    BlockId block;
    uint32_t succsLeft;
  };
  std::vector<BlockId> order;
  order.reserve(function.blockCount());
  std::vector<uint8_t> isSeen(function.blockCount());
  std::vector<Visit> path;
  const auto enter = [&](BlockId block) {
    if (!std::exchange(isSeen[index(block)], true)) path.push_back({block, function[block].succs.size()});
  };
  // The last successor is searched first, so that the first comes first.
  for (enter(BlockId(0)); !path.empty();) {
    Visit& visit = path.back();
    if (visit.succsLeft) {
      enter(function[visit.block].succs[--visit.succsLeft]);
    } else {
      order.push_back(visit.block);
      path.pop_back();
    }
  }
  std::reverse(order.begin(), order.end());
  reorderBlocks(function, order);
}
}  // namespace swell
