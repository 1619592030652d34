#pragma once

#include <cstdint>
#include <vector>

#include "analysis/memory_order.h"

namespace swell {
/// Finds which earlier accesses of a block each access must follow. Stores to one Memory keep their order, so a load
/// needs only the last store that may overlap it, and only the first such store after it needs the load.
/// Every search is bounded: beyond the bound, accesses are taken to overlap.
class AccessEdges {
 public:
  void clear();

  /// Both append the nodes that `node` must follow to `predecessors`.
  void add(uint32_t node, const Inst& inst, const MemoryUse& use, std::vector<uint32_t>& predecessors);
  /// For what the scheduler itself keeps in order with memory.
  void addBarrier(uint32_t node, const Inst& inst, std::vector<uint32_t>& predecessors);

 private:
  struct Access {
    uint32_t node;
    MemoryUse use;
    const Inst* inst;
  };
  struct History {
    std::vector<Access> stores;
    std::vector<Access> loads;  ///< that no store follows yet
  };
  static bool conflict(const Access& earlier, const Access& later);
  static void addLoad(History& history, const Access& load, std::vector<uint32_t>& predecessors);
  static void addStore(History& history, const Access& store, std::vector<uint32_t>& predecessors);

  History histories_[std::size(kMemories)];
};
}  // namespace swell
