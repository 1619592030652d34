#include "analysis/trip_count.h"

#include <algorithm>
#include <utility>

#include "ir/generic_builder.h"
#include "ir/generic_constants.h"

namespace swell {
namespace {
using enum Generic;
using Number = __int128;

constexpr unsigned kMostLatches = 16, kMostBoundDepth = 4;
/// A counter that is multiplied or divided comes to rest within so many trips.
constexpr unsigned kMostScaledTrips = 64;

/// A base, which is Off for a constant, plus an offset. `flags` are those of the addition.
struct Sum {
  Operand base;
  uint64_t offset = 0;
  uint32_t flags = ~0U;
};

/// The least count of steps after which `value` no longer compares so to `bound`, if no sum on the way leaves the
/// range.
std::optional<uint64_t> stepsUntilFalse(IntPredicate predicate, Number value, Number step, Number bound, Number least,
                                        Number most) {
  using enum IntPredicate;
  predicate = withoutSign(predicate);
  if (predicate == Ugt || predicate == Uge)
    return stepsUntilFalse(swapped(predicate), -value, -step, -bound, -most, -least);
  bound += predicate == Ule;
  if (value >= bound) return 0;
  if (step <= 0) return {};
  const Number steps = (bound - value + step - 1) / step;
  return value + steps * step <= most ? std::optional(uint64_t(steps)) : std::nullopt;
}

class ExitFinder {
 public:
  ExitFinder(const Function& function, const LoopNest& nest, uint32_t loop, const std::vector<BlockId>& blockOfValue)
      : function_(function), nest_(nest), number_(loop), loop_(nest.loops()[loop]), blockOfValue_(blockOfValue) {}

  std::optional<CountedExit> run() {
    if (loop_.latches.size() > kMostLatches) return {};
    for (const BlockId id : loop_.ownBlocks) {
      const Block& block = function_[id];
      if (block.succs.size() != 2 || isInside(block.succs[0]) == isInside(block.succs[1])) continue;
      if (!std::ranges::all_of(loop_.latches, [&](BlockId latch) { return nest_.dominators().dominates(id, latch); }))
        continue;
      const bool staysIfTrue = isInside(block.succs[0]);
      const CountedExit exit{id, block.succs[!staysIfTrue], block.succs[staysIfTrue]};
      considerCondition(exit, block.insts.back()->source(0), staysIfTrue);
    }
    return best_;
  }

 private:
  bool isInside(BlockId block) const { return nest_.contains(number_, block); }

  const Inst* wholeDefinitionOf(const Operand& x) const {
    const Inst* const inst = function_.definitionOf(x);
    return inst && inst->result() == x ? inst : nullptr;
  }

  Sum split(const Operand& x) const {
    if (x.isConstant()) return {Operand::off(), x.bits};
    if (x.kind == Operand::Kind::Frame) return {Operand::ofFrame(x.id()), uint32_t(x.addend())};
    const Inst* const sum = wholeDefinitionOf(x);
    if (sum && sum->is(Add) && sum->type == integerTypeOf(x) && sum->source(1).isConstant())
      return {sum->source(0), sum->source(1).bits, sum->flags};
    return {x};
  }

  bool isInvariant(const Operand& x, unsigned depth = 0) const {
    if (x.isUndef()) return false;
    if (!x.isValue() || !isInside(blockOfValue_[x.id()])) return true;
    const Inst& inst = *function_.definitionOf(x);
    if (depth == kMostBoundDepth || blockOfValue_[x.id()] != loop_.header || !isSafeToSpeculate(inst)) return false;
    return std::ranges::all_of(inst.sources(), [&](const Operand& source) { return isInvariant(source, depth + 1); });
  }

  void considerCondition(CountedExit exit, const Operand& condition, bool staysIfTrue) {
    const Inst* const inst = function_.definitionOf(condition);
    if (!inst) return;
    if (inst->is(staysIfTrue ? And : Or) && std::exchange(exit.isWholeCondition, false))
      for (const Operand& part : inst->sources()) considerCondition(exit, part, staysIfTrue);
    if (!inst->is(ICmp) || inst->source(0).dwords == 0) return;
    const IntPredicate predicate = staysIfTrue ? intPredicateOf(*inst) : inverted(intPredicateOf(*inst));
    for (const unsigned side : {0U, 1U}) {
      exit.predicate = side ? swapped(predicate) : predicate;
      exit.tested = inst->source(side);
      exit.bound = inst->source(1 - side);
      considerComparison(exit);
    }
  }

  /// What the phi starts with and what the latches bring it, if each is the same on all such edges.
  bool findEnds(const Inst& phi, Operand& start, Operand& next) const {
    const BlockList& preds = function_[loop_.header].preds;
    for (unsigned edge = 0; edge < preds.size(); ++edge) {
      Operand& end = isInside(preds[edge]) ? next : start;
      if (!end.isOff() && !(end == phi.source(edge))) return false;
      end = phi.source(edge);
    }
    return !start.isUndef();
  }

  void considerComparison(CountedExit exit) {
    const Inst* const tested = wholeDefinitionOf(exit.tested);
    if (!tested) return;
    const bool isUpdated = !tested->is(Pseudo::Phi);
    if (isUpdated && !(isArithmetic(*tested) && tested->sourceCount == 2 && tested->source(1).isConstant())) return;
    const Inst* const phi = isUpdated ? wholeDefinitionOf(tested->source(0)) : tested;
    Operand start, next;
    if (!phi || !phi->is(Pseudo::Phi) || blockOfValue_[phi->result().id()] != loop_.header) return;
    if (!findEnds(*phi, start, next)) return;

    const Sum lead = isUpdated ? split(exit.tested) : Sum{phi->result()}, step = split(next);
    if (lead.base == phi->result() && step.base == phi->result() && step.offset) {
      exit.step = signedValueOf(constantLike(start, step.offset));
      exit.passes = countSteps(exit, split(start), lead, step.flags);
    } else if (start.isConstant() && exit.bound.isConstant() && (!isUpdated || exit.tested == next)) {
      const Inst* const update = wholeDefinitionOf(next);
      if (update && update->sourceCount == 2 && update->source(0) == phi->result())
        exit.passes = countScalings(exit, *update, start, isUpdated);
    }
    if (!exit.passes && (!exit.step || !isInvariant(exit.bound))) return;
    if (!best_ || (exit.passes && (!best_->passes || *exit.passes < *best_->passes))) best_ = exit;
  }

  /// The first value that is tested is `start` plus the offset of `lead`.
  std::optional<uint64_t> countSteps(const CountedExit& exit, const Sum& start, const Sum& lead,
                                     uint32_t stepFlags) const {
    const Sum bound = split(exit.bound);
    if (!(start.base == bound.base) || start.base.isUndef()) return {};
    const unsigned width = 32U * exit.tested.dwords;
    const uint64_t first = start.offset + lead.offset;
    if (isEquality(exit.predicate)) {
      const int64_t distance = signExtended(bound.offset - first, width);
      if (exit.predicate == IntPredicate::Eq) return distance == 0;
      const Number steps = Number{distance} / exit.step;
      return steps >= 0 && steps * exit.step == distance ? std::optional(uint64_t(steps)) : std::nullopt;
    }
    const bool isSigned = comparesSigned(exit.predicate);
    const auto numberOf = [&](uint64_t bits) {
      return isSigned ? Number{signExtended(bits, width)} : Number{bits & lowMask(width)};
    };
    const Number least = isSigned ? -(Number{1} << (width - 1)) : 0, most = least + lowMask(width);
    if (start.base.isOff())
      return stepsUntilFalse(exit.predicate, numberOf(first), exit.step, numberOf(bound.offset), least, most);
    // With an unknown base, the offsets decide only if no sum wraps round.
    const uint32_t exact = isSigned ? InstFlag::NoSignedWrap : InstFlag::NoUnsignedWrap;
    if (!start.base.isValue() || !(start.flags & lead.flags & stepFlags & bound.flags & exact)) return {};
    return stepsUntilFalse(exit.predicate, numberOf(start.offset) + numberOf(lead.offset),
                           numberOf(uint64_t(exit.step)), numberOf(bound.offset), least, most);
  }

  static std::optional<uint64_t> countScalings(const CountedExit& exit, const Inst& update, Operand value,
                                               bool testsUpdated) {
    if (!isArithmetic(update) || update.type != integerTypeOf(value) || !update.source(1).isConstant()) return {};
    if (update.result().dwords != value.dwords) return {};
    for (uint64_t passes = 0; passes <= kMostScaledTrips; ++passes) {
      const std::optional<uint64_t> bits = evaluateInteger(update.generic(), {{value, update.source(1)}});
      if (!bits) return {};
      const Operand next = constantLike(value, *bits);
      if (!holds(exit.predicate, testsUpdated ? next : value, exit.bound)) return passes;
      value = next;
    }
    return {};
  }

  const Function& function_;
  const LoopNest& nest_;
  const uint32_t number_;
  const LoopNest::Loop& loop_;
  const std::vector<BlockId>& blockOfValue_;
  std::optional<CountedExit> best_;
};
}  // namespace

std::optional<CountedExit> findCountedExit(const Function& function, const LoopNest& nest, uint32_t loop,
                                           const std::vector<BlockId>& blockOfValue) {
  return ExitFinder(function, nest, loop, blockOfValue).run();
}
}  // namespace swell
