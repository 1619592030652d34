#include "gcn/schedule/access_edges.h"

namespace swell {
namespace {
constexpr size_t kMostStoresSearched = 24, kMostLoadsSearched = 48;
}  // namespace

void AccessEdges::clear() {
  for (History& history : histories_) {
    history.stores.clear();
    history.loads.clear();
  }
}

bool AccessEdges::conflict(const Access& earlier, const Access& later) {
  return !mayChangePlaces(*earlier.inst, earlier.use, *later.inst, later.use);
}

void AccessEdges::addLoad(History& history, const Access& load, std::vector<uint32_t>& predecessors) {
  history.loads.push_back(load);
  for (size_t at = history.stores.size(); at-- > 0;) {
    const bool givesUp = history.stores.size() - at >= kMostStoresSearched;
    if (givesUp || conflict(history.stores[at], load)) return predecessors.push_back(history.stores[at].node);
  }
}

void AccessEdges::addStore(History& history, const Access& store, std::vector<uint32_t>& predecessors) {
  if (!history.stores.empty()) predecessors.push_back(history.stores.back().node);
  history.stores.push_back(store);
  const bool searches = history.loads.size() <= kMostLoadsSearched;
  std::erase_if(history.loads, [&](const Access& load) {
    if (searches && !conflict(load, store)) return false;
    predecessors.push_back(load.node);
    return true;
  });
}

void AccessEdges::add(uint32_t node, const Inst& inst, const MemoryUse& use, std::vector<uint32_t>& predecessors) {
  if (use.is(MemoryUse::Kind::None) || use.is(MemoryUse::Kind::ConstantRead)) return;
  const auto addTo = use.is(MemoryUse::Kind::Read) ? addLoad : addStore;
  for (const Memory memory : kMemories)
    if (use.reaches(memory)) addTo(histories_[unsigned(memory)], {node, use, &inst}, predecessors);
}

void AccessEdges::addBarrier(uint32_t node, const Inst& inst, std::vector<uint32_t>& predecessors) {
  add(node, inst, MemoryUse::barrier(), predecessors);
}
}  // namespace swell
