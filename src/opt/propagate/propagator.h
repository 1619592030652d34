#pragma once

#include "opt/propagate/available_memory.h"
#include "opt/propagate/readers.h"
#include "opt/simplify/rewriter.h"

namespace swell {
/// The builder that `propagateValues` and its rules use.
class Propagator final : public Rewriter {
 public:
  Propagator(Function& propagated, const Target& chip);
  bool run();

  bool hasOneUse(const Operand& value) const override { return readers_.countOf(value) < 2; }

  AvailableMemory memory;

 private:
  /// A boolean has this value in the blocks that `block` dominates.
  struct Fact {
    BlockId block = BlockId::None;
    bool truth = false;
  };

  Operand onLowHalves(const Inst& inst);
  void narrow(const Inst& inst);
  const Inst* loneComparisonOf(const Inst& select) const;
  Rewrite selectLikeBranch(const Inst& select) const;
  Rewrite applyRules(Inst& inst, uint64_t wanted) override;
  bool enterBlock(BlockId id);
  void learn(const Operand& condition, bool truth, unsigned depth);
  void applyFacts(Inst& inst);
  Operand onlySourceOf(const Inst& phi) const;
  void visitPhi(Inst& phi);
  void visitBranch(Inst& branch);
  void visit(Inst& inst);
  bool closeLoops();

  std::vector<bool> isLive_;
  std::vector<bool> isEdgeLive_;  ///< of the block in hand
  std::vector<Fact> facts_;
  const uint32_t originalValues_ = function.valueCount();
  const Readers readers_;                 ///< as they were at the start
  std::vector<BlockId> blockOfPhi_;       ///< by value, for the phis of two edges
  std::vector<const Inst*> comparisons_;  ///< by value: the ICmp that defined it at the start
  bool hasLostEdge_ = false;
};

// As with the simplifier's, a rule changes no instruction.
Rewrite propagateInteger(Rewriter& r, const Inst& inst);
Rewrite propagateBits(Rewriter& r, const Inst& inst);
/// For a select on `test`. If that may compare poison, then nothing else may read its outcome.
Rewrite selectByComparison(Rewriter& r, const Inst& select, const Inst& test);
Rewrite propagateFloat(Rewriter& r, const Inst& inst);
/// For an instruction that reads only the low half of each source: looks past what clears or fills the other.
Rewrite readHalvesAtSource(Rewriter& r, const Inst& inst);
/// What the kernel's attributes say of a comparison with the count of workgroups.
Rewrite compareWithDispatch(Rewriter& r, const Inst& comparison);
Rewrite propagateLoad(Propagator& p, const Inst& load);
/// The constant that a phi of a loop starts with, if each trip brings the same back to it; else Off.
Operand unchangingStartOf(const Function& function, const Inst& phi, BlockId header);
/// Returns whether it has put other instructions in the store's place.
bool splitStoreThroughChoice(Propagator& p, const Inst& store);
/// Spells the address of a Load or a Store with its constant apart, and in its own space if it is plainly in one.
void normaliseAddress(Rewriter& b, Inst& access);
}  // namespace swell
