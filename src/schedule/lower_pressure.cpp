#include "schedule/lower_pressure.h"

#include <algorithm>

namespace swell {
namespace {
constexpr int32_t kWeights[] = {1, 3};  // of a scalar and a vector register
constexpr uint32_t kNone = BlockGraph::kNone;
}  // namespace

void PressureLowerer::prepare() {
  const BlockGraph& graph = *graph_;
  states_.assign(graph.size(), {});
  isLive_.resize(graph.dwords().size());
  std::transform(graph.dwords().begin(), graph.dwords().end(), isLive_.begin(),
                 [](const BlockGraph::Dword& dword) { return dword.livesOut; });
  for (uint32_t node = 0; node < graph.size(); ++node) {
    int32_t growth = -graph[node].defined[0] * kWeights[0] - graph[node].defined[1] * kWeights[1];
    for (const BlockGraph::Read& read : graph.readsOf(node))
      if (!isLive_[read.dword]) growth += kWeights[graph.dwords()[read.dword].file];
    states_[node].growth = growth;
    for (const uint32_t edge : graph.edgesInto(node)) ++states_[edge & ~BlockGraph::kAwaitsResult].waitingSuccessors;
  }
}

const std::vector<uint32_t>& PressureLowerer::order(const BlockGraph& graph, Fallback fallback) {
  graph_ = &graph;
  fallback_ = fallback;
  prepare();
  order_.resize(graph.size());
  placeAt_ = graph.size();
  for (uint32_t end = graph.size(); end > 0;) {
    uint32_t start = end;
    while (start > 0 && graph[start - 1].kind != BlockGraph::Kind::Barrier) --start;
    if (start == end) --start;
    orderRegion(start, end);
    end = start;
  }
  return order_;
}

void PressureLowerer::orderRegion(uint32_t start, uint32_t end) {
  regionStart_ = start;
  harmless_.clear();
  ready_.clear();
  for (uint32_t node = start; node < end; ++node)
    if (states_[node].waitingSuccessors == 0) offer(node);
  for (uint32_t last = end; placeAt_ > start;) {
    uint32_t next = takeFrom(harmless_);
    if (next == kNone) next = takeFrom(ready_);
    if (next == kNone) {
      while (states_[last - 1].isPlaced) --last;
      next = last - 1;
    }
    place(next);
  }
}

uint32_t PressureLowerer::takeFrom(std::vector<uint32_t>& stack) {
  while (!stack.empty()) {
    const uint32_t node = stack.back();
    stack.pop_back();
    if (!states_[node].isPlaced) return node;
  }
  return kNone;
}

void PressureLowerer::offer(uint32_t node) {
  if (node < regionStart_) return;
  if (states_[node].growth <= 0) {
    harmless_.push_back(node);
  } else if (fallback_ == Fallback::DepthFirst) {
    ready_.push_back(node);
  }
}

void PressureLowerer::place(uint32_t node) {
  const BlockGraph& graph = *graph_;
  states_[node].isPlaced = true;
  order_[--placeAt_] = node;
  for (const BlockGraph::Read& read : graph.readsOf(node)) {
    if (isLive_[read.dword]) continue;
    isLive_[read.dword] = true;
    const BlockGraph::Dword& dword = graph.dwords()[read.dword];
    for (uint32_t at = dword.lastRead; at != kNone; at = graph.read(at).previous) {
      const uint32_t reader = graph.read(at).node;
      State& state = states_[reader];
      const bool wasHarmful = state.growth > 0;
      state.growth -= kWeights[dword.file];
      if (wasHarmful && state.growth <= 0 && state.waitingSuccessors == 0 && !state.isPlaced) offer(reader);
    }
  }
  for (const uint32_t edge : graph.edgesInto(node)) {
    const uint32_t predecessor = edge & ~BlockGraph::kAwaitsResult;
    if (--states_[predecessor].waitingSuccessors == 0) offer(predecessor);
  }
}

Pressure PressureLowerer::peakOf(const BlockGraph& graph, std::span<const uint32_t> order, Pressure onEntry) {
  readsLeft_.resize(graph.dwords().size());
  std::transform(graph.dwords().begin(), graph.dwords().end(), readsLeft_.begin(),
                 [](const BlockGraph::Dword& dword) { return dword.readCount + dword.livesOut; });
  int32_t live[] = {static_cast<int32_t>(onEntry.scalar), static_cast<int32_t>(onEntry.vector)};
  int32_t peak[] = {live[0], live[1]};
  for (const uint32_t node : order) {
    for (const BlockGraph::Read& read : graph.readsOf(node))
      if (--readsLeft_[read.dword] == 0) --live[graph.dwords()[read.dword].file];
    for (unsigned file = 0; file < 2; ++file) {
      live[file] += graph[node].defined[file];
      peak[file] = std::max(peak[file], live[file]);
    }
  }
  return {static_cast<uint32_t>(peak[0]), static_cast<uint32_t>(peak[1])};
}
}  // namespace swell
