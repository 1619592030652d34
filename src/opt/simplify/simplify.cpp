#include "opt/simplify/simplify.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/poison.h"
#include "opt/simplify/simplifier.h"

namespace swell {
Simplifier::Simplifier(Function& simplified, const Target& chip)
    : Rewriter(simplified, chip), demanded_(simplified, dominators_.reversePostorder()) {
  reportRulesIfAsked("simplify");
}

void Simplifier::run() {
  std::vector<Inst*> rewritten;
  output = &rewritten;
  for (const BlockId block : dominators_.reversePostorder()) {
    block_ = block;
    firstNewValue_ = function.valueCount();
    if (blockOfValue_.size() < firstNewValue_) blockOfValue_.resize(firstNewValue_ + firstNewValue_ / 4, BlockId::None);
    rewritten.clear();
    simplifyBlock(function[block].insts);
    function[block].insts = rewritten;
  }
  for (const Block& block : function.blocks)
    for (Inst* const phi : phisOf(block)) resolveSources(function, *phi);
}

void Simplifier::simplifyBlock(std::vector<Inst*>& insts) {
  for (Inst* const inst : insts) {
    const bool isWanted = std::any_of(inst->results().begin(), inst->results().end(),
                                      [&](const Operand& result) { return result.isValue() && demanded_.of(result); });
    if (!isWanted && !hasSideEffects(*inst)) {
      for (const Operand& result : inst->results())
        if (result.isValue() && demanded_.useCount(result)) forward(function, result, Operand::undef(result.dwords));
      continue;
    }
    resolveSources(function, *inst);
    location = inst->location;
    // A phi may have asked about it, before its sources were simplified.
    if (inst->resultCount == 1 && inst->result().isValue()) known.forget(inst->result());
    if (!inst->is(Pseudo::Phi)) {
      simplifyInst(*inst);
    } else if (!simplifyPhi(*inst)) {
      keep(*inst);
    }
  }
}

/// A phi whose sources are all one value, or itself, is that value.
bool Simplifier::simplifyPhi(Inst& phi) {
  Operand only;
  bool hasUndef = false;
  for (const Operand& source : phi.sources()) {
    hasUndef |= source.isUndef();
    if (source.isUndef() || source == phi.result()) continue;
    if (!only.isOff() && !(source == only)) return false;
    only = source;
  }
  // Where an edge brings nothing, the value may not be at hand.
  if (hasUndef && only.isValue()) return false;
  replace(phi.result(), only.isOff() ? Operand::undef(phi.result().dwords) : only);
  return true;
}

void Simplifier::simplifyInst(Inst& inst) {
  if (inst.resultCount != 1 || inst.is(Pseudo::InlineAsm)) {
    simplifyAddress(*this, inst);
    return rewrite(inst, 0);
  }
  const uint64_t all = lowMask(32U * inst.result().dwords), wanted = demanded_.of(inst.result()) & all;
  // Its sources may have changed in bits that nothing reads.
  if (wanted != all) known.dropFlags(inst, kPoisonFlags);
  rewrite(inst, wanted);
}

Rewrite Simplifier::applyRules(Inst& inst, uint64_t wanted) {
  switch (familyOf(inst)) {
    case GenericFamily::Memory:
    case GenericFamily::Special:
      simplifyAddress(*this, inst);
      if (indexesTuple(inst)) return simplifyIndexing(*this, inst);
      return inst.is(Generic::Load) ? simplifyLoad(*this, inst, wanted) : Rewrite{};
    case GenericFamily::Float:
    case GenericFamily::Conversion: return simplifyFloat(*this, inst, wanted);
    case GenericFamily::Comparison: return inst.is(Generic::ICmp) ? simplifyComparison(*this, inst) : Rewrite{};
    default: break;
  }
  switch (inst.type) {
    case Type::I32: return simplifyDword(*this, inst, wanted);
    case Type::I64: return simplifyWide(*this, inst, wanted);
    case Type::I1: return simplifyLogic(*this, inst);
    default: return {};
  }
}

void Simplifier::keep(Inst& inst) {
  output->push_back(&inst);
  if (inst.resultCount == 0 || inst.is(Pseudo::InlineAsm)) return;
  const unsigned traits = traitsOf(inst);
  bool diverges = traits & GenericTrait::Divergent;
  if (inst.is(Generic::Argument)) diverges = !function.signature.parameters[parameterOf(inst)].inScalarRegisters;
  if (!(traits & GenericTrait::Uniform))
    for (const Operand& source : inst.sources()) diverges |= function.isDivergent(source);
  for (const Operand& result : inst.results()) {
    function.setDivergent(result, diverges);
    if (result.id() < firstNewValue_) blockOfValue_[result.id()] = block_;
  }
}

void Simplifier::replace(const Operand& result, const Operand& replacement) {
  demanded_.moveUses(result, replacement);
  forward(function, result, replacement);
}

void simplify(Function& function, const Target& target) { Simplifier(function, target).run(); }
}  // namespace swell
