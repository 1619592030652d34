#include "gcn/schedule/release_early.h"

#include <algorithm>

namespace swell {
namespace {
class EarlyReleaser {
 public:
  explicit EarlyReleaser(const BlockGraph& graph)
      : graph_(graph), waitingFor_(graph.size()), isPlaced_(graph.size()), readsLeft_(graph.readCounts()) {
    listSuccessors();
  }

  std::vector<uint32_t> run() {
    for (uint32_t head = 0; head < graph_.size(); ++head) {
      if (head >= regionEnd_) {
        regionEnd_ = head + 1;
        if (graph_[head].kind != BlockGraph::Kind::Barrier) openRegion(head);
      }
      if (!isPlaced_[head]) place(head);
      while (!offered_.empty()) {
        const uint32_t node = offered_.back();
        offered_.pop_back();
        if (mayGoEarly(node)) place(node);
      }
    }
    return std::move(order_);
  }

 private:
  void listSuccessors() {
    firstSuccessor_.assign(graph_.size() + 2, 0);
    for (uint32_t node = 0; node < graph_.size(); ++node) {
      waitingFor_[node] = uint32_t(graph_.edgesInto(node).size());
      for (const uint32_t edge : graph_.edgesInto(node)) ++firstSuccessor_[BlockGraph::nodeOf(edge) + 2];
    }
    for (size_t at = 2; at < firstSuccessor_.size(); ++at) firstSuccessor_[at] += firstSuccessor_[at - 1];
    successors_.resize(firstSuccessor_.back());
    for (uint32_t node = graph_.size(); node-- > 0;)
      for (const uint32_t edge : graph_.edgesInto(node))
        successors_[firstSuccessor_[BlockGraph::nodeOf(edge) + 1]++] = node;
  }

  void openRegion(uint32_t start) {
    while (regionEnd_ < graph_.size() && graph_[regionEnd_].kind != BlockGraph::Kind::Barrier) ++regionEnd_;
    for (uint32_t node = regionEnd_; node-- > start;)
      if (!waitingFor_[node]) offered_.push_back(node);
  }

  bool mayGoEarly(uint32_t node) const {
    const BlockGraph::Node& asked = graph_[node];
    if (node >= regionEnd_ || isPlaced_[node] || waitingFor_[node] || asked.kind > BlockGraph::Kind::Matrix)
      return false;
    int growth[] = {asked.defined[0], asked.defined[1]};
    for (const BlockGraph::Read& read : graph_.readsOf(node))
      growth[graph_.dwords()[read.dword].file] -= readsLeft_[read.dword] == 1;
    return growth[0] <= 0 && growth[1] <= 0;
  }

  void place(uint32_t node) {
    isPlaced_[node] = true;
    order_.push_back(node);
    for (const BlockGraph::Read& read : graph_.readsOf(node)) {
      if (--readsLeft_[read.dword] != 1) continue;
      for (uint32_t at = graph_.dwords()[read.dword].lastRead; at != BlockGraph::kNone; at = graph_.read(at).previous)
        if (!isPlaced_[graph_.read(at).node]) offered_.push_back(graph_.read(at).node);
    }
    for (uint32_t at = firstSuccessor_[node]; at < firstSuccessor_[node + 1]; ++at)
      if (--waitingFor_[successors_[at]] == 0) offered_.push_back(successors_[at]);
  }

  const BlockGraph& graph_;
  std::vector<uint32_t> waitingFor_, firstSuccessor_, successors_, offered_, order_;
  std::vector<bool> isPlaced_;
  std::vector<uint32_t> readsLeft_;
  uint32_t regionEnd_ = 0;
};
}  // namespace

std::vector<uint32_t> orderToReleaseEarly(const BlockGraph& graph) { return EarlyReleaser(graph).run(); }
}  // namespace swell
