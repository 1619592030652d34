#pragma once

#include <vector>

#include "analysis/memory_order.h"
#include "r600/value_table.h"

namespace swell::r600 {
/// The order that the instructions of one block must keep, and which of them may go next. Nodes are numbered in the
/// order of the code, without phis, inputs and the terminator.
class Dependences {
 public:
  enum class Kind : uint8_t { Alu, Fetch, Effect };
  static constexpr uint32_t kNone = 0xffffffff;

  /// Cost: linear in the block.
  void build(const Function& function, BlockId block, ValueTable& values);

  const Inst& operator[](uint32_t node) const { return *nodes_[node].inst; }
  /// The earliest node that has not been issued, or kNone.
  uint32_t oldest();
  /// The first ready node of the kind from `from` and before `end`, or kNone.
  uint32_t nextReady(Kind kind, uint32_t from, uint32_t end) const;

  void issue(uint32_t node);
  /// Lets the nodes go that waited for this one.
  void complete(uint32_t node);

 private:
  struct Node {
    const Inst* inst;
    uint32_t firstEdge = kNone;
    uint32_t waitsFor = 0;
    Kind kind;
    bool isIssued = false;
  };
  struct Edge {
    uint32_t to, next;
  };
  /// The accesses to one kind of memory. Writes keep their order, and reads stay between the writes around them.
  struct Accesses {
    std::vector<uint32_t> writes, readsSinceWrite;
  };

  void addEdge(uint32_t from, uint32_t to);
  void orderMemory(const Inst& inst, uint32_t node);
  void addRead(Accesses& accesses, uint32_t node);
  void addWrite(Accesses& accesses, uint32_t node);
  void markReady(uint32_t node) { ready_[node / 64].byKind[unsigned(nodes_[node].kind)] |= uint64_t{1} << node % 64; }

  struct ReadyWord {
    uint64_t byKind[3] = {};
  };
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<ReadyWord> ready_;
  Accesses accesses_[std::size(kMemories)];
  uint32_t oldest_ = 0;
};
}  // namespace swell::r600
