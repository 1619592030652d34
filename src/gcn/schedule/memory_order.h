#pragma once

#include <cstdint>
#include <vector>

#include "ir/inst.h"

namespace swell {
/// Finds which earlier accesses of a block each access must follow. Stores to one kind of memory keep their order, so
/// a load needs only the last store that may overlap it, and only the first such store after it needs the load.
/// Every search is bounded: beyond the bound, accesses are taken to overlap.
class MemoryOrder {
 public:
  void clear();

  /// Each appends the nodes that `node` must follow to `predecessors`.
  void addLoad(uint32_t node, const Inst& inst, std::vector<uint32_t>& predecessors);
  void addStore(uint32_t node, const Inst& inst, std::vector<uint32_t>& predecessors);
  /// For a fence, a barrier, a volatile access or any other side effect: only invariant loads cross it.
  void addFence(uint32_t node, std::vector<uint32_t>& predecessors);

 private:
  struct Access {
    uint32_t node;
    const Inst* inst;  ///< null: it overlaps everything
  };
  struct Memory {
    std::vector<Access> stores;
    std::vector<Access> loads;  ///< that no store follows yet
  };
  static void store(Memory& memory, Access access, std::vector<uint32_t>& predecessors);

  Memory memories_[3];  ///< global, LDS, private
};
}  // namespace swell
