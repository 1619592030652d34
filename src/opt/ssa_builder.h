#pragma once

#include <functional>
#include <vector>

#include "analysis/dominators.h"
#include "ir/function.h"

namespace swell {
/// Turns variables, which may be written many times, into values and phis. Its user goes over the code twice: once in
/// reverse postorder to note each read and write, and then in `rename` to do them.
/// Needs: no unreachable block. Cost: linear, plus the dominance frontiers of each variable's writes.
class SsaBuilder {
 public:
  using Variable = uint32_t;

  explicit SsaBuilder(Function& function) : function_(function), dominators_(function) {}

  const std::vector<BlockId>& reversePostorder() const { return dominators_.reversePostorder(); }

  /// Variables are numbered from 0. Each is Undef until it is written.
  Variable addVariable(unsigned dwords);
  void noteRead(Variable variable, BlockId block);
  void noteWrite(Variable variable, BlockId block);

  /// Calls `visit` for each block, after those that dominate it. Then `visitEdge`, if there is one, gets each successor
  /// with the block's position among its predecessors. Only the phis that something reads are added, at the very end.
  void rename(const std::function<void(BlockId)>& visit,
              const std::function<void(BlockId, uint32_t)>& visitEdge = nullptr);
  Operand read(Variable variable);
  void write(Variable variable, const Operand& value);

 private:
  struct State {
    Operand value;
    SmallVector<BlockId, 2> writers;
    /// The block of a write that comes before every other access on every path, or None. No phi is needed outside the
    /// blocks that it dominates.
    BlockId scope = BlockId::None;
    bool isSeen = false, crossesBlocks = false;
  };
  struct Phi {
    Variable variable;
    Inst* inst;
    bool isRead = false;
  };

  std::vector<BlockList> findFrontiers() const;
  void placePhis();
  void noteUse(const Operand& value);
  void insertReadPhis();

  Function& function_;
  const Dominators dominators_;
  std::vector<State> variables_;
  std::vector<Phi> phis_;  ///< their values are consecutive, from `firstPhiValue_`
  uint32_t firstPhiValue_ = 0;
  std::vector<SmallVector<uint32_t, 2>> phisOfBlock_;
  std::vector<uint32_t> newlyRead_;
  std::vector<std::pair<Variable, Operand>> undoLog_;
};
}  // namespace swell
