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
  /// An instruction like `model` with other sources.
  Operand rebuild(const Inst& model, std::span<const Operand> sources);
  Operand rebuild(const Inst& model, std::initializer_list<Operand> sources) {
    return rebuild(model, std::span(sources.begin(), sources.size()));
  }

  // These four are estimates. They may decide whether a rewrite pays, but never whether it is right.
  bool hasOneUse(const Operand& value) const { return demanded_.useCount(value) <= 1; }
  unsigned useCount(const Operand& value) const { return demanded_.useCount(value); }
  bool isReadSignExtended(const Operand& value, unsigned bits) const { return demanded_.signedReadBits(value) == bits; }
  /// It leaves out what divergent branches do.
  bool looksUniform(const Operand& operand) const { return !function.isDivergent(operand); }

  bool isInThisBlock(const Operand& value) const {
    return value.id() >= firstNewValue_ || blockOfValue_[value.id()] == block_;
  }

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
  Rewrite applyRules(Inst& inst, uint64_t wanted);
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

// A rule gives what stands for the result of `inst` in the bits `wanted`, or nothing. It changes no instruction.
Rewrite simplifyDword(Simplifier& s, const Inst& inst, uint64_t wanted);
Rewrite simplifyWide(Simplifier& s, const Inst& inst, uint64_t wanted);
Rewrite simplifyComparison(Simplifier& s, const Inst& inst);
Rewrite simplifyLogic(Simplifier& s, const Inst& inst);
Rewrite simplifyFloat(Simplifier& s, const Inst& inst);
Rewrite simplifyLoad(Simplifier& s, const Inst& load, uint64_t wanted);
Rewrite simplifyIndexing(Simplifier& s, const Inst& inst);

/// Spells the same address of an access, if it is one, in the way that suits the hardware best.
void simplifyAddress(Simplifier& s, Inst& access);

/// For a dword or two: (x + c) + d  ->  x + (c + d), where `inner` is x + c.
Operand addConstantsFirst(Simplifier& s, const Inst& inner, const Inst& outer);
}  // namespace swell
