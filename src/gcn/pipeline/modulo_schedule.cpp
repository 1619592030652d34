// A wave issues one instruction at a time, so there is no table of resources to fill, and only loads are worth moving.
// The nodes fall in two classes. *Early* are the loop's test, the loads that follow nothing which must keep its order,
// and all that those need. The others keep their order, and run back to back at the end of the last stage.
//
// For a given interval, every early node starts at the latest time, and sweeps over the edges pull it forward until
// each of its readers gets its result in time. A time divided by the interval is the node's stage, and the remainder
// its place in the kernel. If a node falls before time 0, or the sweeps do not settle, the interval grows by a quarter.
#include "gcn/pipeline/modulo_schedule.h"

#include <algorithm>
#include <utility>

namespace swell {
namespace {
/// Each sweep follows one more edge that goes back to an earlier iteration.
constexpr unsigned kMostSweeps = 6;
constexpr unsigned kMostIntervals = 6;

using Edge = DependenceGraph::Edge;
/// The end of an edge that a search comes from, and the one that it goes to.
struct Direction {
  uint32_t Edge::* from;
  uint32_t Edge::* to;
};
constexpr Direction kForwards{&Edge::from, &Edge::to}, kBackwards{&Edge::to, &Edge::from};

/// Marks all that the marked nodes lead to.
void closeOver(const DependenceGraph& graph, std::vector<uint8_t>& isMarked, Direction direction) {
  constexpr uint32_t kNone = ~0U;
  std::vector<uint32_t> firstEdge(graph.nodes.size(), kNone), nextEdge(graph.edges.size()), pending;
  for (uint32_t at = 0; at < graph.edges.size(); ++at)
    nextEdge[at] = std::exchange(firstEdge[graph.edges[at].*direction.from], at);
  for (uint32_t node = 0; node < isMarked.size(); ++node)
    if (isMarked[node]) pending.push_back(node);
  while (!pending.empty()) {
    const uint32_t node = pending.back();
    pending.pop_back();
    for (uint32_t at = firstEdge[node]; at != kNone; at = nextEdge[at]) {
      const uint32_t other = graph.edges[at].*direction.to;
      if (!std::exchange(isMarked[other], true)) pending.push_back(other);
    }
  }
}
}  // namespace

ModuloScheduler::ModuloScheduler(const DependenceGraph& graph, uint32_t memoryCycles)
    : graph_(graph), memoryCycles_(memoryCycles) {
  findEarlyNodes();
  findBounds();
}

void ModuloScheduler::findEarlyNodes() {
  std::vector<uint8_t> followsOrdered, followsLoad;
  for (const DependenceGraph::Node& node : graph_.nodes) {
    followsOrdered.push_back(node.isOrdered);
    followsLoad.push_back(node.isOrdered || node.isFreeLoad);
  }
  closeOver(graph_, followsOrdered, kForwards);
  closeOver(graph_, followsLoad, kForwards);
  testWaitsForMemory_ = followsLoad.back();
  for (uint32_t node = 0; node < graph_.nodes.size(); ++node)
    isEarly_.push_back(graph_.nodes[node].isFreeLoad && !followsOrdered[node]);
  isEarly_.back() = true;
  closeOver(graph_, isEarly_, kBackwards);
}

void ModuloScheduler::findBounds() {
  const size_t count = graph_.nodes.size();
  std::vector<uint32_t> loadsBefore(count), readyAt(count);
  const auto isEarlyLoad = [&](uint32_t node) { return isEarly_[node] && graph_.nodes[node].isFreeLoad; };
  for (const DependenceGraph::Edge& edge : graph_.edges) {
    if (edge.distance) continue;
    const DependenceGraph::Node& from = graph_.nodes[edge.from];
    loadsBefore[edge.to] = std::max(loadsBefore[edge.to], loadsBefore[edge.from] + isEarlyLoad(edge.from));
    readyAt[edge.to] =
        std::max(readyAt[edge.to], readyAt[edge.from] + (edge.carriesValue ? from.latencyCycles : from.issueCycles));
  }
  for (uint32_t node = 0; node < count; ++node) {
    resourceBound_ += graph_.nodes[node].issueCycles;
    loadDepth_ = std::max(loadDepth_, loadsBefore[node] + isEarlyLoad(node));
  }
  // An estimate: it takes the way from a carried value's reader to its writer to be the longest way to that writer.
  for (const DependenceGraph::Edge& edge : graph_.edges) {
    if (!edge.distance || edge.from < edge.to || readyAt[edge.from] < readyAt[edge.to]) continue;
    uint32_t cycle = readyAt[edge.from] - readyAt[edge.to] + graph_.nodes[edge.from].issueCycles;
    const bool passesLoad = loadsBefore[edge.from] > loadsBefore[edge.to] && isEarly_[edge.from];
    if (passesLoad) cycle += memoryCycles_;
    recurrenceBound_ = std::max(recurrenceBound_, cycle / edge.distance);
  }
}

std::string_view ModuloScheduler::obstacle() const {
  if (testWaitsForMemory_) return "whether it goes on depends on what it loads";
  return loadDepth_ ? "" : "it has no load that may run ahead of its stores and barriers";
}

/// Gives each node the latest time that its readers allow, which keeps values alive for the least time.
bool ModuloScheduler::placeLate(std::vector<int64_t>& times, uint32_t stages, int64_t interval,
                                int64_t loadCycles) const {
  int64_t clock = stages * interval;
  for (size_t node = times.size(); node-- > 0;) {
    if (!isEarly_[node]) clock -= graph_.nodes[node].issueCycles;
    times[node] = isEarly_[node] ? stages * interval - 1 : clock;
  }
  times.back() = interval - 1;
  for (unsigned sweep = 0; sweep < kMostSweeps; ++sweep) {
    bool moved = false;
    for (auto edge = graph_.edges.rbegin(); edge != graph_.edges.rend(); ++edge) {
      if (!isEarly_[edge->from]) continue;
      const DependenceGraph::Node& from = graph_.nodes[edge->from];
      const int64_t latest =
          times[edge->to] + interval * edge->distance - (from.isFreeLoad ? loadCycles : from.issueCycles);
      if (latest < 0) return false;
      moved |= latest < times[edge->from];
      times[edge->from] = std::min(times[edge->from], latest);
    }
    if (!moved) return true;
  }
  return false;
}

ModuloSchedule ModuloScheduler::describe(const std::vector<int64_t>& times, uint32_t stages, uint32_t interval) const {
  ModuloSchedule schedule{.stages = stages, .intervalCycles = interval};
  std::vector<int64_t> lastRead = times;
  for (const DependenceGraph::Edge& edge : graph_.edges)
    if (edge.carriesValue)
      lastRead[edge.from] = std::max(lastRead[edge.from], times[edge.to] + int64_t{interval} * edge.distance);
  std::vector<uint32_t> order;
  for (uint32_t at = 0; at < times.size(); ++at) {
    order.push_back(at);
    if (!isEarly_[at]) continue;
    const DependenceGraph::Node& node = graph_.nodes[at];
    const auto lifetime = static_cast<uint32_t>(lastRead[at] - times[at]);
    // A load holds its register for every round that it touches; other results are rounded to the nearest.
    const uint32_t rounding = node.isFreeLoad ? interval - 1 : interval / 2, rounds = (lifetime + rounding) / interval;
    if (node.isFreeLoad) schedule.copies = std::clamp(rounds, schedule.copies, stages);
    schedule.addedVgprs += rounds * node.vectorDwords;
    schedule.addedSgprs += rounds * node.scalarDwords;
  }
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(times[a] % interval, a) < std::pair(times[b] % interval, b);
  });
  for (const uint32_t node : order)
    for (uint32_t at = graph_.nodes[node].first; at < graph_.nodes[node].end; ++at)
      schedule.slots.push_back({at, static_cast<uint32_t>(times[node] / interval)});
  return schedule;
}

std::optional<ModuloSchedule> ModuloScheduler::schedule(uint32_t stages, uint32_t leastInterval, LoadLead lead) const {
  uint32_t interval =
      std::max({leastInterval, resourceBound_, recurrenceBound_, (serialCycles() + stages - 1) / stages});
  std::vector<int64_t> times(graph_.nodes.size());
  for (unsigned tries = 0; tries < kMostIntervals; ++tries, interval += interval / 4 + 1) {
    const uint32_t room = (stages * interval - resourceBound_) / loadDepth_;
    const bool takesAllRoom = lead == LoadLead::AllStages && tries == 0;
    if (placeLate(times, stages, interval, takesAllRoom ? room : memoryCycles_))
      return describe(times, stages, interval);
  }
  return std::nullopt;
}
}  // namespace swell
