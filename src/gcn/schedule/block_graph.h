#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/liveness.h"
#include "gcn/schedule/access_edges.h"
#include "ir/estimated_cycles.h"
#include "ir/function.h"

namespace swell {
/// The dependences among the instructions of one block of SSA code, and the registers that they hold.
/// Nodes are numbered in the order of the block. One object serves all the blocks of a function in turn.
class BlockGraph {
 public:
  static constexpr uint32_t kNone = 0xffffffff;
  enum File : uint8_t { Scalar, Vector };

  enum class Kind : uint8_t {
    Arithmetic,
    Matrix,
    ScalarLoad,
    LdsLoad,
    VectorLoad,
    Ordered,  ///< a store or a side effect
    Barrier,  ///< nothing crosses it, though no edge says so
  };

  /// One instruction, or a run that must stay together, such as those from a write of SCC to its last read.
  struct Node {
    uint32_t firstInst = 0, firstEdge = 0, firstRead = 0, firstDefined = 0;
    EstimatedCycles cycles;
    int16_t defined[2] = {};  ///< dwords of each File that are read later
    Kind kind = Kind::Arithmetic;
    uint8_t leadCycles = 0;     ///< how much sooner than others it needs its sources
    bool crossesLanes = false;  ///< and touches no memory
    bool isAccess = false;      ///< a load or a store by the lanes, alone in its node
    bool isRenaming = false;    ///< a copy that only gives new names to dwords
  };

  /// A dword that takes a register. Copies within a bank are the same dword.
  struct Dword {
    uint32_t lastRead = kNone;
    uint32_t readCount = 0;
    File file = Scalar;
    bool livesOut = false;
    bool livesIn = false;
  };
  struct Read {
    uint32_t dword, node;
    uint32_t previous;  ///< of the same dword, or kNone
  };

  /// An edge is the number of the predecessor, with this bit if the node waits for its result.
  static constexpr uint32_t kAwaitsResult = 0x80000000;

  static uint32_t nodeOf(uint32_t edge) { return edge & ~kAwaitsResult; }

  BlockGraph(const Function& function, const Target& target, const Liveness& liveness);

  void build(BlockId block);

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size() - 1); }
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  std::span<const uint32_t> edgesInto(uint32_t node) const {
    return {edges_.data() + nodes_[node].firstEdge, edges_.data() + nodes_[node + 1].firstEdge};
  }
  /// Each dword once.
  std::span<const Read> readsOf(uint32_t node) const {
    return {reads_.data() + nodes_[node].firstRead, reads_.data() + nodes_[node + 1].firstRead};
  }
  const std::vector<Dword>& dwords() const { return dwords_; }
  /// For each dword; living out counts as a read that never comes.
  std::vector<uint32_t> readCounts() const;
  const Read& read(uint32_t at) const { return reads_[at]; }
  const Inst& firstInstOf(uint32_t node) const { return *block_->insts[nodes_[node].firstInst]; }
  const CycleEstimator& estimator() const { return estimator_; }

  /// Puts the block's instructions in the order of the nodes, but for renamings, which wait for their first use:
  /// until then the allocator would count them as registers of their own. The graph is then out of date.
  void apply(std::span<const uint32_t> order, Block& block);

 private:
  /// A resource that is no value, with the nodes that last used it.
  struct Token {
    uint32_t writer = kNone;
    std::vector<uint32_t> readers;
  };

  void noteReplacements(BlockId block);
  void noteReplacement(const Operand& source, uint32_t replacedDword, unsigned depth);
  size_t endOfRun(size_t start) const;
  void addInst(const Inst& inst, uint32_t node, size_t runLength);
  Kind addEffects(const Inst& inst, uint32_t node);
  void addEdgeFromDefinition(const Operand& source, uint32_t node, uint32_t flag);
  uint32_t dwordFor(uint32_t dwordIndex, const Operand& operand);
  void addReads(const Operand& source, uint32_t node);
  void addDefinitions(const Operand& result, uint32_t node);
  void addCopies(const Inst& inst, uint32_t node);
  void followReadersOf(uint32_t dwordIndex, uint32_t node);
  void readToken(Token& token, uint32_t node);
  void writeToken(Token& token, uint32_t node);
  void countDefinitions();
  void emit(uint32_t node);

  const Function& function_;
  const Liveness& liveness_;
  const CycleEstimator estimator_;
  const Block* block_ = nullptr;
  uint32_t exitPoint_ = 0;

  std::vector<Node> nodes_;  ///< with one more at the end
  std::vector<uint32_t> edges_;
  std::vector<Read> reads_;
  std::vector<Dword> dwords_;
  std::vector<Inst*> reordered_;
  std::vector<uint32_t> delayed_;
  AccessEdges memory_;
  Token hardwareRegisters_, mode_;

  // These outlive a block without being cleared: what they hold counts from a base that grows with each block.
  std::vector<uint32_t> nodeOfValue_, dwordOfIndex_;
  uint32_t nodeBase_ = 1, dwordBase_ = 1;
  /// For a dword that a Phi takes, as Liveness numbers them: the Phi's own dword, whose register it would like.
  std::vector<uint32_t> replaced_;
};
}  // namespace swell
