#include "gcn/pipeline/modulo_schedule.h"

#include <algorithm>
#include <utility>

namespace swell {
namespace {
/// Each sweep follows one more edge that goes back to an earlier iteration.
constexpr unsigned kMostSweeps = 6;
constexpr unsigned kMostIntervals = 6;

/// Marks all that the marked nodes lead to, or all that leads to them.
void closeOver(const DependenceGraph& graph, std::vector<uint8_t>& isMarked, bool backwards) {
  std::vector<uint32_t> firstEdge(graph.nodes.size(), ~0U), nextEdge(graph.edges.size()), pending;
  for (uint32_t at = 0; at < graph.edges.size(); ++at)
    nextEdge[at] = std::exchange(firstEdge[backwards ? graph.edges[at].to : graph.edges[at].from], at);
  for (uint32_t node = 0; node < isMarked.size(); ++node)
    if (isMarked[node]) pending.push_back(node);
  while (!pending.empty()) {
    uint32_t at = firstEdge[pending.back()];
    for (pending.pop_back(); at != ~0U; at = nextEdge[at]) {
      const uint32_t other = backwards ? graph.edges[at].from : graph.edges[at].to;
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
  closeOver(graph_, followsOrdered, false);
  closeOver(graph_, followsLoad, false);
  testWaitsForMemory_ = followsLoad.back();
  for (uint32_t node = 0; node < graph_.nodes.size(); ++node)
    isEarly_.push_back(graph_.nodes[node].isFreeLoad && !followsOrdered[node]);
  isEarly_.back() = true;
  closeOver(graph_, isEarly_, true);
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
    const uint32_t cycle = readyAt[edge.from] - readyAt[edge.to] + graph_.nodes[edge.from].issueCycles +
                           (loadsBefore[edge.from] > loadsBefore[edge.to] && isEarly_[edge.from] ? memoryCycles_ : 0);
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
    const uint32_t rounds = (lifetime + (node.isFreeLoad ? interval - 1 : interval / 2)) / interval;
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

std::optional<ModuloSchedule> ModuloScheduler::schedule(uint32_t stages, uint32_t leastInterval,
                                                        bool fillsStages) const {
  uint32_t interval =
      std::max({leastInterval, resourceBound_, recurrenceBound_, (serialCycles() + stages - 1) / stages});
  std::vector<int64_t> times(graph_.nodes.size());
  for (unsigned tries = 0; tries < kMostIntervals; ++tries, interval += interval / 4 + 1) {
    const uint32_t room = (stages * interval - resourceBound_) / loadDepth_;
    if (placeLate(times, stages, interval, fillsStages && !tries ? room : memoryCycles_))
      return describe(times, stages, interval);
  }
  return std::nullopt;
}
}  // namespace swell
