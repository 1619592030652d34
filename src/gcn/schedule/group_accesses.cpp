#include "gcn/schedule/group_accesses.h"

#include <algorithm>

namespace swell {
namespace {
constexpr size_t kLargestGroup = 8, kLongestGap = 6;
}  // namespace

bool AccessGrouper::followsGroup(const BlockGraph& graph, uint32_t node) const {
  return std::ranges::any_of(graph.edgesInto(node), [&](uint32_t edge) {
    return isInGroup_[BlockGraph::nodeOf(edge)] && (edge & BlockGraph::kAwaitsResult || !graph[node].isAccess);
  });
}

void AccessGrouper::closeGroup() {
  order_.insert(order_.begin() + static_cast<ptrdiff_t>(groupPlace_), group_.begin(), group_.end());
  for (const uint32_t node : group_) isInGroup_[node] = false;
  group_.clear();
  groupGrowth_ = 0;
}

std::span<const uint32_t> AccessGrouper::order(const BlockGraph& graph, std::span<const uint32_t> given,
                                               uint32_t vectorsOnEntry, uint32_t mostVectors) {
  if (std::ranges::count_if(given, [&](uint32_t node) { return graph[node].isAccess; }) < 2) return given;
  order_.clear();
  readsLeft_ = graph.readCounts();
  isInGroup_.assign(graph.size(), false);
  auto live = static_cast<int32_t>(vectorsOnEntry);
  for (const uint32_t node : given) {
    const BlockGraph::Node& each = graph[node];
    int32_t growth = each.defined[BlockGraph::Vector];
    for (const BlockGraph::Read& read : graph.readsOf(node))
      growth -= --readsLeft_[read.dword] == 0 && graph.dwords()[read.dword].file == BlockGraph::Vector;
    live += growth;
    if (!group_.empty()) {
      const bool mayPass = each.kind == BlockGraph::Kind::Arithmetic && order_.size() - groupPlace_ < kLongestGap &&
                           (groupGrowth_ <= 0 || live + groupGrowth_ <= static_cast<int32_t>(mostVectors));
      const bool mayJoin = each.isAccess && group_.size() < kLargestGroup;
      if ((!mayPass && !mayJoin) || followsGroup(graph, node)) closeGroup();
    }
    if (!each.isAccess) {
      order_.push_back(node);
      continue;
    }
    group_.push_back(node);
    isInGroup_[node] = true;
    groupPlace_ = order_.size();
    groupGrowth_ -= growth;
  }
  if (!group_.empty()) closeGroup();
  return order_;
}
}  // namespace swell
