// Orders each region between barriers from the bottom up. A node's *growth* is the registers that placing it makes
// live, less those that it frees. Nodes that do not grow the pressure are placed as soon as their successors are. When
// there is none, the Fallback chooses: the least growth, the source's order, or the node that became ready last.
#include "gcn/schedule/lower_pressure.h"

#include <algorithm>

namespace swell {
namespace {
constexpr int32_t kWeights[] = {1, 3};  // of a scalar and a vector register
constexpr uint32_t kNone = BlockGraph::kNone;
constexpr int32_t kWholeShare = 240;

int32_t shareOf(const BlockGraph::Dword& dword) {
  return kWeights[dword.file] * (kWholeShare / static_cast<int32_t>(dword.readCount));
}
}  // namespace

void PressureLowerer::prepare() {
  const BlockGraph& graph = *graph_;
  states_.assign(graph.size(), {});
  isLive_.resize(graph.dwords().size());
  std::transform(graph.dwords().begin(), graph.dwords().end(), isLive_.begin(),
                 [](const BlockGraph::Dword& dword) { return dword.livesOut; });
  for (uint32_t node = 0; node < graph.size(); ++node) {
    int32_t growth = -graph[node].defined[0] * kWeights[0] - graph[node].defined[1] * kWeights[1];
    int32_t sharedGrowth = growth * kWholeShare;
    for (const BlockGraph::Read& read : graph.readsOf(node)) {
      if (isLive_[read.dword]) continue;
      growth += kWeights[graph.dwords()[read.dword].file];
      sharedGrowth += shareOf(graph.dwords()[read.dword]);
    }
    states_[node].sharedGrowth = sharedGrowth;
    states_[node].growth = growth;
    for (const uint32_t edge : graph.edgesInto(node)) ++states_[BlockGraph::nodeOf(edge)].waitingSuccessors;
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
  cheapest_.clear();
  becameReady_.assign(1, kNone);
  gate_ = end;
  for (uint32_t node = start; node < end; ++node)
    if (states_[node].waitingSuccessors == 0) offer(node);
  for (uint32_t last = end; placeAt_ > start;) {
    uint32_t next = takeFrom(harmless_);
    if (next == kNone) next = takeFrom(ready_);
    if (next == kNone) next = takeCheapest();
    if (next == kNone) {
      while (states_[last - 1].isPlaced) --last;
      next = last - 1;
      if (next < gate_ && fallback_ != Fallback::SourceOrder) {
        passGate();
        continue;
      }
    }
    place(next);
  }
}

/// A store or a fence that loads must precede. Work that sinks below it keeps their results alive across it.
bool PressureLowerer::isGate(uint32_t node) const {
  const BlockGraph& graph = *graph_;
  if (graph[node].kind != BlockGraph::Kind::Ordered) return false;
  const std::span<const uint32_t> edges = graph.edgesInto(node);
  return std::any_of(edges.begin(), edges.end(), [&](uint32_t edge) {
    return !(edge & BlockGraph::kAwaitsResult) && graph[edge].kind != BlockGraph::Kind::Ordered;
  });
}

/// Lets the fallback choose among the nodes up to the next gate.
void PressureLowerer::passGate() {
  const uint32_t end = gate_;
  do --gate_;
  while (gate_ > regionStart_ && !isGate(gate_));
  for (uint32_t node = gate_; node < end; ++node)
    if (states_[node].waitingSuccessors == 0 && !states_[node].isPlaced) offer(node);
}

uint32_t PressureLowerer::takeFrom(std::vector<uint32_t>& stack) {
  while (!stack.empty()) {
    const uint32_t node = stack.back();
    stack.pop_back();
    if (!states_[node].isPlaced) return node;
  }
  return kNone;
}

uint32_t PressureLowerer::takeCheapest() {
  while (!cheapest_.empty()) {
    std::pop_heap(cheapest_.begin(), cheapest_.end());
    const uint32_t node = becameReady_[~static_cast<uint32_t>(cheapest_.back())];
    cheapest_.pop_back();
    if (!states_[node].isPlaced) return node;
  }
  return kNone;
}

void PressureLowerer::offer(uint32_t node) {
  if (node < regionStart_) return;
  if (states_[node].growth <= 0) {
    harmless_.push_back(node);
  } else if (node < gate_) {
    return;
  } else if (fallback_ == Fallback::DepthFirst) {
    ready_.push_back(node);
  } else if (fallback_ == Fallback::LeastGrowth) {
    State& state = states_[node];
    if (state.readyAs == 0) {
      state.readyAs = static_cast<uint32_t>(becameReady_.size());
      becameReady_.push_back(node);
    }
    cheapest_.push_back(uint64_t{static_cast<uint32_t>(0x40000000 - state.sharedGrowth)} << 32 | ~state.readyAs);
    std::push_heap(cheapest_.begin(), cheapest_.end());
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
      state.sharedGrowth -= shareOf(dword);
      const bool movesUp = state.growth <= 0 || fallback_ == Fallback::LeastGrowth;
      if (wasHarmful && movesUp && state.waitingSuccessors == 0 && !state.isPlaced) offer(reader);
    }
  }
  for (const uint32_t edge : graph.edgesInto(node)) {
    const uint32_t predecessor = BlockGraph::nodeOf(edge);
    if (--states_[predecessor].waitingSuccessors == 0) offer(predecessor);
  }
}

Pressure PressureLowerer::peakOf(const BlockGraph& graph, std::span<const uint32_t> order, Pressure onEntry) {
  readsLeft_ = graph.readCounts();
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
