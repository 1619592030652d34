#include "gcn/schedule/interleave_reductions.h"

#include <algorithm>
#include <numeric>

namespace swell {
namespace {
constexpr uint32_t kFewestSteps = 4, kLongestRun = 192;

bool onlyComputes(const BlockGraph::Node& node) {
  return node.kind == BlockGraph::Kind::Arithmetic || node.crossesLanes;
}

void sortByStart(const BlockGraph& graph, uint32_t first, uint32_t end, std::vector<uint32_t>& order) {
  std::vector<uint32_t> starts(end - first);
  for (uint32_t node = first; node < end; ++node) {
    uint32_t& start = starts[node - first];
    for (const uint32_t edge : graph.edgesInto(node))
      if (const uint32_t before = BlockGraph::nodeOf(edge); before >= first)
        start = std::max(start, starts[before - first] + graph[before].cycles.result + graph[node].leadCycles);
  }
  std::ranges::sort(order.begin() + first, order.begin() + end, {},
                    [&](uint32_t node) { return std::pair(starts[node - first], node); });
}
}  // namespace

std::vector<uint32_t> orderToInterleaveReductions(const BlockGraph& graph) {
  std::vector<uint32_t> order;
  for (uint32_t first = 0; first < graph.size(); ++first) {
    if (!graph[first].crossesLanes) continue;
    uint32_t end = first, steps = 0;
    for (uint32_t node = first; node < std::min(graph.size(), first + kLongestRun) && onlyComputes(graph[node]);
         ++node) {
      if (!graph[node].crossesLanes) continue;
      end = node + 1;
      ++steps;
    }
    if (steps < kFewestSteps) continue;
    if (order.empty()) {
      order.resize(graph.size());
      std::iota(order.begin(), order.end(), 0);
    }
    sortByStart(graph, first, end, order);
    first = end - 1;
  }
  return order;
}
}  // namespace swell
