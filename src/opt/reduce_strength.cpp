#include "opt/reduce_strength.h"

#include <algorithm>

#include "analysis/dominators.h"
#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "ir/generic_traits.h"
#include "opt/remove_dead_values.h"

namespace swell {
namespace {
using enum Generic;
constexpr uint32_t kNoWraps = InstFlag::NoSignedWrap | InstFlag::NoUnsignedWrap;
constexpr unsigned kMostDepth = 8, kMostAddedDwords = 6;
/// Costs are in quarters of a plain instruction.
constexpr int kPlainCost = 4, kLeastGain = 6;

/// What is known of a value that is a counter times an invariant, plus an invariant.
struct Progression {
  BlockId loop = BlockId::None;  ///< None for any other value
  uint8_t depth = 0;
  uint8_t noWraps = 0;     ///< the InstFlags that hold all the way from the counter
  bool isRoot = false;     ///< something that is no progression reads it
  bool isAddress = false;  ///< of an access in every iteration, so it cannot be poison
  uint16_t readers = 0;    ///< the progressions that do
  uint16_t cost = 0;       ///< of what only it needs, with a share of what others need too
};

class StrengthReducer {
 public:
  explicit StrengthReducer(Function& function)
      : function_(function),
        builder_(function),
        dominators_(function),
        homes_(function.valueCount(), BlockId(0)),
        progressions_(function.valueCount()) {
    builder_.output = &built_;
  }

  bool run() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at)
      if (function_.blocks[at].loopDepth)
        for (const Inst* const inst : function_.blocks[at].insts)
          for (const Operand& result : inst->results())
            if (result.isValue()) homes_[result.id()] = BlockId(at);
    for (uint32_t at = 0; at < function_.blockCount(); ++at) classify(BlockId(at));
    std::vector<const Inst*> chosen;
    for (const Inst* const inst : candidates_)
      if (weigh(*inst) >= kLeastGain) chosen.push_back(inst);

    std::vector<unsigned> addedDwords(function_.blockCount());
    std::vector<std::pair<Operand, Operand>> replacements;
    for (const Inst* const inst : chosen) {
      loop_ = of(inst->result()).loop;
      if ((addedDwords[index(loop_)] += inst->result().dwords) <= kMostAddedDwords)
        replacements.emplace_back(inst->result(), addPhiFor(*inst));
    }
    for (const auto& [old, phi] : replacements) forward(function_, old, phi);
    return !replacements.empty();
  }

 private:
  Progression& of(const Operand& x) { return progressions_[x.id()]; }
  bool isInvariant(const Operand& x) const { return x.isConstant() || (x.isValue() && homes_[x.id()] < loop_); }
  bool advances(const Operand& x) {
    return x.isValue() && of(x).loop == loop_ && x.dwords == function_[x.value()].dwords;
  }

  /// The NoWrap flag that the extension `pack` needs of its lower half, or 0 if it is none.
  uint32_t extensionBy(const Inst& pack) const {
    if (!pack.is(Pseudo::Pack) || pack.sourceCount != 2 || pack.result().dwords != 2) return 0;
    if (pack.source(1).isConstant(0)) return InstFlag::NoUnsignedWrap;
    const Inst* const sign = builder_.matchWithConstant(pack.source(1), AShr);
    return sign && sign->source(0) == pack.source(0) && sign->source(1).bits == 31 ? InstFlag::NoSignedWrap : 0U;
  }
  /// The same for any instruction that widens its sources.
  uint32_t wideningBy(const Inst& inst) const {
    return inst.is(MulWideS)   ? InstFlag::NoSignedWrap
           : inst.is(MulWideU) ? InstFlag::NoUnsignedWrap
                               : extensionBy(inst);
  }
  static bool isSum(const Inst& inst) {
    return inst.is(Add) || inst.is(Sub) || (inst.is(Or) && inst.has(InstFlag::Disjoint));
  }
  static bool isProduct(const Inst& inst) {
    return inst.isGeneric() && hasTrait(inst.generic(), GenericTrait::Multiplies);
  }
  static std::span<const Operand> termsOf(const Inst& inst) {
    return inst.sources().first(inst.is(Pseudo::Pack) ? 1 : 2);
  }

  /// A global access adds a uniform base and an unsigned dword by itself.
  bool isFreeAddress(const Inst& sum) const {
    const auto isOffset = [&](const Operand& x) { return resolve(function_, x.high()).isConstant(0); };
    const Operand a = sum.source(0), b = sum.source(1);
    return sum.type == Type::I64 && function_.isDivergent(a) != function_.isDivergent(b) &&
           isOffset(function_.isDivergent(a) ? a : b);
  }

  Progression progressionOfPhi(const Inst& phi) const {
    const Inst* const next = builder_.matchInteger(phi.source(1), Add);
    if (!next || !(next->source(0) == phi.result()) || !isInvariant(next->source(1))) return {};
    return {.loop = loop_, .noWraps = uint8_t(next->flags & kNoWraps)};
  }

  Progression progressionOf(const Inst& inst) {
    const uint32_t widening = wideningBy(inst);
    const bool isInteger = inst.type == Type::I32 || inst.type == Type::I64;
    const bool scales = isProduct(inst) || (inst.is(Shl) && inst.source(1).isConstant());
    if (!widening && !(isInteger && (scales || (isSum(inst) && !isFreeAddress(inst))))) return {};
    Progression result{.loop = loop_, .noWraps = uint8_t(inst.is(Or) ? kNoWraps : inst.flags & kNoWraps)};
    unsigned advancing = 0;
    for (const Operand& term : termsOf(inst)) {
      if (isInvariant(term)) continue;
      if (!advances(term) || widening & ~of(term).noWraps || of(term).depth == kMostDepth) return {};
      ++advancing;
      result.noWraps &= of(term).noWraps;
      result.depth = std::max<uint8_t>(result.depth, of(term).depth + 1);
    }
    return advancing == 1 || (advancing == 2 && isSum(inst)) ? result : Progression{};
  }

  void classify(BlockId block) {
    loop_ = function_[block].loop;
    if (loop_ == BlockId::None) return;
    const bool isAlwaysRun = dominators_.dominates(block, function_[loop_].loopEnd);
    for (const Inst* const inst : function_[block].insts) {
      if (inst->is(Pseudo::Phi) && block == loop_) {
        if (inst->result().dwords) of(inst->result()) = progressionOfPhi(*inst);
        continue;
      }
      const bool isCandidate = isAlwaysRun && inst->resultCount == 1 && inst->result().isValue() &&
                               (of(inst->result()) = progressionOf(*inst)).loop == loop_;
      if (isCandidate) candidates_.push_back(inst);
      // The sign that an extension takes is part of it.
      if (inst->is(AShr) && inst->source(1).isConstant(31)) continue;
      for (const Operand& source : inst->sources()) {
        if (isCandidate && advances(source)) {
          ++of(source).readers;
        } else if (source.isValue()) {
          of(source).isRoot = true;
        }
      }
      if (isAlwaysRun && (inst->is(Load) || inst->is(Store)) && advances(inst->source(0)))
        of(inst->source(0)).isAddress = true;
    }
  }

  /// Shifts and extensions mostly fold into a sum.
  int costOf(const Inst& inst) const {
    const bool isWide = inst.result().dwords == 2, isVector = function_.isDivergent(inst.result());
    if (isSum(inst)) return kPlainCost * inst.result().dwords;
    if (!isProduct(inst)) return isVector ? 0 : kPlainCost / 2;
    if (inst.is(Mul)) return kPlainCost * (isWide ? 6 : isVector ? 3 : 1);
    return isVector ? kPlainCost / 2 : kPlainCost * inst.result().dwords;
  }

  /// What a phi would save. The sources have been weighed before.
  int weigh(const Inst& inst) {
    Progression& own = of(inst.result());
    own.cost = uint16_t(costOf(inst));
    for (const Operand& term : termsOf(inst))
      if (term.isValue() && !of(term).isRoot) own.cost += of(term).cost / std::max<uint16_t>(of(term).readers, 1);
    const bool isReplaceable = inst.result().dwords == 1 ? own.isRoot : own.isAddress;
    return isReplaceable ? own.cost - kPlainCost * inst.result().dwords : 0;
  }

  /// Builds what `x` is in the first iteration.
  Operand startOf(const Operand& x) {
    if (isInvariant(x)) return x;
    const Inst& inst = *function_.definitionOf(x);
    if (inst.is(Pseudo::Phi)) return inst.source(0);
    const Operand a = startOf(inst.source(0));
    if (inst.is(Pseudo::Pack)) return builder_.widen(a, signedIf(extensionBy(inst) == InstFlag::NoSignedWrap));
    // What is known of the value where it is read need not hold in the first iteration.
    const Generic opcode = inst.is(Or) ? Add : inst.is(MulU24) || inst.is(MulS24) ? Mul : inst.generic();
    return builder_.emit(opcode, inst.type, {a, startOf(inst.source(1))});
  }

  /// Builds what an iteration adds to `x`: with two dwords if `widening` names how `x` is extended.
  Operand stepOf(const Operand& x, uint32_t widening) {
    if (isInvariant(x)) return Operand::constant(0, widening ? 2 : x.dwords);
    const Inst& inst = *function_.definitionOf(x);
    widening |= wideningBy(inst);
    const auto extended = [&](const Operand& y) {
      return widening ? builder_.widen(y, signedIf(widening == InstFlag::NoSignedWrap)) : y;
    };
    if (inst.is(Pseudo::Phi)) return extended(function_.definitionOf(inst.source(1))->source(1));
    if (isProduct(inst)) {
      const unsigned side = isInvariant(inst.source(0));
      return builder_.mul(extended(inst.source(1 - side)), stepOf(inst.source(side), widening));
    }
    const Operand a = stepOf(inst.source(0), widening);
    if (inst.is(Pseudo::Pack)) return a;
    if (inst.is(Shl)) return builder_.shl(a, inst.source(1).bits & (32U * x.dwords - 1));
    return builder_.binary(inst.is(Sub) ? Sub : Add, a, stepOf(inst.source(1), widening));
  }

  void moveBuiltToEndOf(BlockId block) {
    std::vector<Inst*>& insts = function_[block].insts;
    insts.insert(insts.end() - 1, built_.begin(), built_.end());
    built_.clear();
  }

  Operand addPhiFor(const Inst& inst) {
    builder_.location = inst.location;
    const Operand start = startOf(inst.result()), step = stepOf(inst.result(), 0);
    moveBuiltToEndOf(function_[loop_].preds[0]);
    const Operand current = function_.addValue(inst.result().dwords);
    Inst* const phi = function_.create(Pseudo::Phi, {current}, {start, start});
    phi->source(1) = builder_.add(current, step);
    moveBuiltToEndOf(function_[loop_].loopEnd);
    function_[loop_].insts.insert(function_[loop_].insts.begin(), phi);
    return current;
  }

  Function& function_;
  GenericBuilder builder_;
  const Dominators dominators_;
  std::vector<BlockId> homes_;  ///< what lies outside every loop counts as the entry's
  std::vector<Progression> progressions_;
  std::vector<const Inst*> candidates_;
  std::vector<Inst*> built_;
  BlockId loop_ = BlockId::None;
};
}  // namespace

void reduceLoopStrength(Function& function, const Target& target) {
  const bool hasLoops = std::ranges::any_of(function.blocks, [](const Block& block) { return block.loopDepth; });
  if (!hasLoops || !StrengthReducer(function).run()) return;
  resolveAllSources(function);
  removeDeadValues(function, target);
}
}  // namespace swell
