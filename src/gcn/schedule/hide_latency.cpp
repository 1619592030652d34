// Issues the nodes in their order against a model of the clock, and departs from that order in two ways. A load goes
// early, with the arithmetic for its address, once the work up to its first use is about twice its latency. And where
// the next node would stall, ready nodes from a short window behind it fill the gap.
//
// Both lengthen lives. So a *profile* holds the pressure that each remaining node would meet in the original order, and
// a move is made only if the profile stays within the limits from the head to the node's old place.
#include "gcn/schedule/hide_latency.h"

#include <algorithm>

namespace swell {
namespace {
using Kind = BlockGraph::Kind;

constexpr uint32_t kLoadWindow = 384;  // in nodes
constexpr uint32_t kShortStallWindow = 12, kLongStallWindow = 64, kLongStallCycles = 24;
constexpr size_t kMostCandidatesSeen = 48, kLargestSlice = 24;

bool isLoad(Kind kind) { return kind >= Kind::ScalarLoad && kind <= Kind::VectorLoad; }
}  // namespace

void LatencyHider::prepare(Pressure onEntry) {
  const BlockGraph& graph = *graph_;
  const uint32_t size = graph.size();
  times_.assign(size, {});
  order_.clear();
  firstUse_.assign(size, size);
  cyclesBefore_.resize(size + 1);
  readsLeft_ = graph.readCounts();
  for (std::vector<int32_t>& profile : profile_) profile.resize(size + 1);

  int32_t live[] = {static_cast<int32_t>(onEntry.scalar), static_cast<int32_t>(onEntry.vector)};
  uint32_t cycles = 0;
  for (uint32_t node = 0;; ++node) {
    cyclesBefore_[node] = cycles;
    profile_[BlockGraph::Scalar][node] = live[BlockGraph::Scalar];
    profile_[BlockGraph::Vector][node] = std::min(live[BlockGraph::Vector], static_cast<int32_t>(limits_.vectorsKept));
    if (node == size) break;
    const BlockGraph::Node& each = graph[node];
    cycles += each.kind == Kind::Matrix ? graph.estimator().matrixCycles(graph.firstInstOf(node)) : each.cycles.issue;
    for (const uint32_t edge : graph.edgesInto(node))
      if (edge & BlockGraph::kAwaitsResult)
        firstUse_[BlockGraph::nodeOf(edge)] = std::min(firstUse_[BlockGraph::nodeOf(edge)], node);
    for (const BlockGraph::Read& read : graph.readsOf(node)) {
      const BlockGraph::Dword& dword = graph.dwords()[read.dword];
      live[dword.file] -= !dword.livesOut && &graph.read(dword.lastRead) == &read;
    }
    for (unsigned file = 0; file < 2; ++file) live[file] += each.defined[file];
  }
}

const std::vector<uint32_t>& LatencyHider::order(const BlockGraph& graph, Pressure onEntry,
                                                 const PressureLimits& limits) {
  graph_ = &graph;
  limits_ = limits;
  prepare(onEntry);
  now_ = matrixFreeAt_ = 0;
  for (head_ = 0; head_ < graph.size();) {
    orderRegion(head_);
    if (head_ == graph.size()) break;
    issue(head_);
  }
  return order_;
}

/// Also finds the region's end. A load is first tried when the work up to its first use is as long as its latency.
void LatencyHider::findCandidates(uint32_t start) {
  const BlockGraph& graph = *graph_;
  candidates_.clear();
  firstCandidate_ = nextTryAtHead_ = 0;
  for (regionEnd_ = start; regionEnd_ < graph.size() && graph[regionEnd_].kind != Kind::Barrier; ++regionEnd_) {
    const uint32_t node = regionEnd_;
    if (!isLoad(graph[node].kind)) continue;
    const uint32_t lead = 2U * graph[node].cycles.result, usedAt = cyclesBefore_[firstUse_[node]];
    const uint32_t* const cycles = cyclesBefore_.data();
    const uint32_t earliest = std::max(start, node - std::min(node, kLoadWindow));
    const uint32_t* const due = std::lower_bound(cycles + earliest, cycles + node, usedAt - std::min(usedAt, lead));
    candidates_.push_back({node, static_cast<uint32_t>(due - cycles)});
  }
}

void LatencyHider::orderRegion(uint32_t start) {
  findCandidates(start);
  while (head_ < regionEnd_) {
    if (head_ >= nextTryAtHead_ || now_ >= nextTryAtTime_) hoistLoads();
    if (head_ == regionEnd_) break;
    const uint32_t ready = readyAt(head_);
    if (ready > now_) {
      fillStall(ready);
      now_ = std::max(now_, ready);
      // What the head waited for may be the address of a load, which then goes first.
      if (now_ >= nextTryAtTime_) continue;
    }
    issue(head_);
  }
}

uint32_t LatencyHider::readyAt(uint32_t node) const {
  uint32_t ready = (*graph_)[node].kind == Kind::Matrix ? matrixFreeAt_ : 0;
  const uint32_t lead = (*graph_)[node].leadCycles;
  for (const uint32_t edge : graph_->edgesInto(node)) {
    const Times& times = times_[BlockGraph::nodeOf(edge)];
    if (times.issuedAt == kNever) return kNever;
    ready = std::max(ready, edge & BlockGraph::kAwaitsResult ? times.resultAt + lead : times.issuedAt);
  }
  return ready;
}

void LatencyHider::addToProfile(unsigned file, uint32_t end, int32_t change) {
  int32_t* const profile = profile_[file].data();
  for (uint32_t at = head_; at < end; ++at) profile[at] += change;
}

void LatencyHider::issue(uint32_t node) {
  const BlockGraph& graph = *graph_;
  const BlockGraph::Node& issued = graph[node];
  const uint32_t ready = readyAt(node);
  SWELL_CHECK(ready != kNever);
  now_ = std::max(now_, ready);
  times_[node] = {now_, now_ + issued.cycles.result};
  if (issued.kind == Kind::Matrix) matrixFreeAt_ = now_ + graph.estimator().matrixCycles(graph.firstInstOf(node));
  now_ += issued.cycles.issue;
  order_.push_back(node);
  while (head_ < graph.size() && isIssued(head_)) ++head_;

  int32_t change[] = {issued.defined[0], issued.defined[1]};
  for (const BlockGraph::Read& read : graph.readsOf(node)) {
    if (--readsLeft_[read.dword] != 0) continue;
    const BlockGraph::Dword& dword = graph.dwords()[read.dword];
    const uint32_t expectedLast = graph.read(dword.lastRead).node;
    if (expectedLast == node) {
      --change[dword.file];
    } else {
      addToProfile(dword.file, expectedLast + 1, -1);
    }
  }
  for (unsigned file = 0; file < 2; ++file)
    if (change[file] != 0) addToProfile(file, node + 1, change[file]);
}

uint32_t LatencyHider::findCrowding(std::span<const uint32_t> nodes, const Pressure& limit) {
  const BlockGraph& graph = *graph_;
  struct Growth {
    int32_t files[2];
  };
  SmallVector<Growth, kLargestSlice + 1> growths;
  Growth sum{}, highest{};
  for (const uint32_t node : nodes) {
    Growth growth{{graph[node].defined[0], graph[node].defined[1]}};
    for (const BlockGraph::Read& read : graph.readsOf(node))
      growth.files[graph.dwords()[read.dword].file] -= --readsLeft_[read.dword] == 0;
    growths.push_back(growth);
    for (unsigned file = 0; file < 2; ++file)
      highest.files[file] = std::max(highest.files[file], sum.files[file] += growth.files[file]);
  }
  for (const uint32_t node : nodes)
    for (const BlockGraph::Read& read : graph.readsOf(node)) ++readsLeft_[read.dword];

  uint32_t crowded = kNever;
  const auto note = [&](uint32_t at) { crowded = crowded == kNever ? at : std::max(crowded, at); };
  for (unsigned file = 0; file < 2; ++file) {
    const auto most = static_cast<int32_t>(file == BlockGraph::Vector ? limit.vector : limit.scalar);
    const int32_t* const profile = profile_[file].data();
    if (highest.files[file] > 0 && profile[head_] + highest.files[file] > most) note(head_);
    // Between two of the nodes, only those still ahead have changed the pressure.
    int32_t added = 0;
    for (size_t at = nodes.size(); at-- > 0;) {
      added += growths[at].files[file];
      if (added <= 0) continue;
      const uint32_t from = at > 0 ? nodes[at - 1] + 1 : head_;
      uint32_t end = nodes[at] + 1;
      while (end > from && profile[end - 1] + added <= most) --end;
      if (end == from) continue;
      note(end - 1);
      break;
    }
  }
  return crowded;
}

void LatencyHider::hoistLoads() {
  while (firstCandidate_ < candidates_.size() && isIssued(candidates_[firstCandidate_].node)) ++firstCandidate_;
  nextTryAtHead_ = nextTryAtTime_ = kNever;
  size_t seen = 0;
  for (size_t at = firstCandidate_; at < candidates_.size(); ++at) {
    Candidate& candidate = candidates_[at];
    if (isIssued(candidate.node)) continue;
    if (++seen > kMostCandidatesSeen || candidate.node > head_ + kLoadWindow) {
      const uint32_t inWindowAt = candidate.node - std::min(candidate.node, kLoadWindow);
      nextTryAtHead_ = std::min(nextTryAtHead_, std::max(inWindowAt, head_ + kShortStallWindow));
      break;
    }
    if ((head_ >= candidate.retryAtHead || now_ >= candidate.retryAtTime) && tryToHoist(candidate)) {
      --seen;
      continue;
    }
    nextTryAtHead_ = std::min(nextTryAtHead_, candidate.retryAtHead);
    nextTryAtTime_ = std::min(nextTryAtTime_, candidate.retryAtTime);
  }
}

bool LatencyHider::tryToHoist(Candidate& candidate) {
  candidate.retryAtTime = kNever;
  if (!collectSlice(candidate)) return false;
  if (const uint32_t crowded = findCrowding(slice_, limits_.forLoads); crowded != kNever) {
    candidate.retryAtHead = crowded + 1;
    return false;
  }
  for (const uint32_t node : slice_) issue(node);
  return true;
}

/// Lists the load and the arithmetic that it still needs, unless it needs more, or would have to wait for memory.
bool LatencyHider::collectSlice(Candidate& candidate) {
  const BlockGraph& graph = *graph_;
  slice_.assign(1, candidate.node);
  for (size_t next = 0; next < slice_.size(); ++next) {
    for (const uint32_t edge : graph.edgesInto(slice_[next])) {
      const uint32_t needed = BlockGraph::nodeOf(edge);
      if (isIssued(needed)) {
        if (!(edge & BlockGraph::kAwaitsResult) || times_[needed].resultAt <= now_ + kLongStallCycles) continue;
        candidate.retryAtHead = candidate.node;
        candidate.retryAtTime = times_[needed].resultAt;
        return false;
      }
      if (std::find(slice_.begin(), slice_.end(), needed) != slice_.end()) continue;
      if (graph[needed].kind != Kind::Arithmetic || slice_.size() > kLargestSlice) {
        candidate.retryAtHead = needed + 1;
        if (isLoad(graph[needed].kind)) candidate.retryAtTime = now_ + graph[needed].cycles.result;
        return false;
      }
      slice_.push_back(needed);
    }
  }
  std::sort(slice_.begin(), slice_.end());
  return true;
}

void LatencyHider::fillStall(uint32_t until) {
  const uint32_t window = until - now_ > kLongStallCycles ? kLongStallWindow : kShortStallWindow;
  const uint32_t end = std::min(regionEnd_, head_ + window);
  for (uint32_t node = head_ + 1; node < end && now_ < until; ++node) {
    if (isIssued(node)) continue;
    // In a long stall, a short one on the way costs nothing.
    const uint32_t ready = readyAt(node);
    if (ready > now_ && (ready >= until || ready > now_ + kLongStallCycles || window == kShortStallWindow)) continue;
    const Pressure& limit = isLoad((*graph_)[node].kind) ? limits_.forLoads : limits_.forArithmetic;
    if (findCrowding({&node, 1}, limit) == kNever) issue(node);
  }
}
}  // namespace swell
