#pragma once

#include "analysis/dominators.h"
#include "analysis/known_bits.h"
#include "opt/simplify/demanded_bits.h"

namespace swell {
/// The builder that `simplify` and its rules use. Whatever it builds is itself simplified and numbered.
class Simplifier final : public GenericBuilder {
 public:
  Simplifier(Function& simplified, const Target& chip);
  void run();
  Operand submit(Inst* inst) override;

  bool hasOneUse(const Operand& value) const { return demanded_.useCount(value) <= 1; }
  unsigned useCount(const Operand& value) const { return demanded_.useCount(value); }
  bool isInThisBlock(const Operand& value) const {
    return value.id() >= firstNewValue_ || blockOfValue_[value.id()] == block_;
  }
  /// A guess, which leaves out what divergent branches do.
  bool looksUniform(const Operand& operand) const { return !function.isDivergent(operand); }

  const Target& target;
  KnownBitsAnalysis known;

 private:
  struct Numbered {
    Inst* inst = nullptr;
    uint32_t hash = 0;
    BlockId block = BlockId::None;
  };

  void simplifyBlock(std::vector<Inst*>& insts);
  bool simplifyPhi(Inst& phi);
  void simplifyInst(Inst& inst);
  Operand finish(Inst& inst, uint64_t wanted);
  Operand number(Inst& inst);
  void growTable();
  void keep(Inst& inst);
  void replace(const Operand& result, const Operand& replacement);

  Dominators dominators_;
  DemandedBits demanded_;
  std::vector<Numbered> table_;
  size_t numbered_ = 0;
  std::vector<BlockId> blockOfValue_;
  BlockId block_ = BlockId::None;
  uint32_t firstNewValue_ = 0;  ///< of this block
  unsigned depth_ = 0;
};

// A rule returns what stands for the result of `inst` in the bits `wanted`, or Off. It may change `inst` instead.
Operand simplifyDword(Simplifier& s, Inst& inst, uint64_t wanted);
Operand simplifyWide(Simplifier& s, Inst& inst, uint64_t wanted);
Operand simplifyComparison(Simplifier& s, Inst& inst);
Operand simplifyLogic(Simplifier& s, Inst& inst);
Operand simplifyFloat(Simplifier& s, Inst& inst);
/// For anything that has an address or a register index, with or without a result.
Operand simplifyAccess(Simplifier& s, Inst& inst);

/// x, if `wide` is x with its sign repeated; else Off.
Operand signExtendedDword(const Simplifier& s, const Operand& wide);
}  // namespace swell
