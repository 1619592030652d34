#pragma once

#include "opt/simplify/demanded_bits.h"
#include "opt/simplify/rewriter.h"

namespace swell {
/// The builder that `simplify` and its rules use.
class Simplifier final : public Rewriter {
 public:
  Simplifier(Function& simplified, const Target& chip);
  void run();

  // These four are estimates. They may decide whether a rewrite pays, but never whether it is right.
  bool hasOneUse(const Operand& value) const override { return demanded_.useCount(value) <= 1; }
  unsigned useCount(const Operand& value) const { return demanded_.useCount(value); }
  bool isReadSignExtended(const Operand& value, unsigned bits) const { return demanded_.signedReadBits(value) == bits; }
  /// It leaves out what divergent branches do.
  bool looksUniform(const Operand& operand) const { return !function.isDivergent(operand); }

  bool isInThisBlock(const Operand& value) const {
    return value.id() >= firstNewValue_ || blockOfValue_[value.id()] == block_;
  }

 private:
  void simplifyBlock(std::vector<Inst*>& insts);
  bool simplifyPhi(Inst& phi);
  void simplifyInst(Inst& inst);
  Rewrite applyRules(Inst& inst, uint64_t wanted) override;
  void keep(Inst& inst) override;
  void replace(const Operand& result, const Operand& replacement) override;

  DemandedBits demanded_;
  std::vector<BlockId> blockOfValue_;
  uint32_t firstNewValue_ = 0;  ///< of this block
};

// The rules that only `simplify` has.
Rewrite simplifyWide(Simplifier& s, const Inst& inst, uint64_t wanted);
Rewrite simplifyLogic(Simplifier& s, const Inst& inst);
Rewrite simplifyFloat(Simplifier& s, const Inst& inst, uint64_t wanted);
Rewrite simplifyLoad(Simplifier& s, const Inst& load, uint64_t wanted);
Rewrite simplifyIndexing(Simplifier& s, const Inst& inst);

/// Spells the same address of an access, if it is one, in the way that suits the hardware best.
void simplifyAddress(Simplifier& s, Inst& access);
}  // namespace swell
