#pragma once

#include "analysis/dominators.h"
#include "analysis/known_bits.h"

namespace swell {
/// What `simplify` and `propagateValues` share: a builder that folds whatever it builds, applies rules to it, and
/// merges it with an equal instruction that dominates it.
class Rewriter : public GenericBuilder {
 public:
  Operand submit(Inst* inst) override;
  /// An instruction like `model` with other sources.
  Operand rebuild(const Inst& model, std::span<const Operand> sources);
  Operand rebuild(const Inst& model, std::initializer_list<Operand> sources) {
    return rebuild(model, std::span(sources.begin(), sources.size()));
  }

  /// An estimate. It may decide whether a rewrite pays, but never whether it is right.
  virtual bool hasOneUse(const Operand&) const { return true; }
  BlockId block() const { return block_; }

  const Target& target;
  KnownBitsAnalysis known;

 protected:
  Rewriter(Function& rewritten, const Target& chip);

  /// Takes an instruction of the function, other than a phi, with its sources resolved. Either keeps or replaces it.
  void rewrite(Inst& inst, uint64_t wanted);
  virtual Rewrite applyRules(Inst& inst, uint64_t wanted) = 0;
  virtual void keep(Inst& inst) { output->push_back(&inst); }
  virtual void replace(const Operand& result, const Operand& replacement) { forward(function, result, replacement); }

  const Dominators dominators_;
  BlockId block_ = BlockId::None;

 private:
  struct Numbered {
    Inst* inst = nullptr;
    uint32_t hash = 0;
    BlockId block = BlockId::None;
  };

  Operand finish(Inst& inst, uint64_t wanted);
  Operand number(Inst& inst);
  void growTable();

  std::vector<Numbered> table_;
  size_t numbered_ = 0;
  unsigned depth_ = 0;
};

// A rule gives what stands for the result of `inst` in the bits `wanted`, or nothing. It changes no instruction.
Rewrite simplifyDword(Rewriter& s, const Inst& inst, uint64_t wanted);
Rewrite simplifyComparison(Rewriter& s, const Inst& inst);

/// For a dword or two: (x + c) + d  ->  x + (c + d), where `inner` is x + c.
Operand addConstantsFirst(Rewriter& s, const Inst& inner, const Inst& outer);
}  // namespace swell
