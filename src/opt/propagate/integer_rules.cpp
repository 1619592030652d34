// Rules that undo what a front end makes of booleans, pointers and simple choices.
#include <algorithm>

#include "ir/poison.h"
#include "opt/propagate/propagator.h"

namespace swell {
namespace {
using enum Generic;

bool isFrame(const Operand& x) { return x.kind == Operand::Kind::Frame; }

bool liesInObject(const Function& function, const Operand& frame, int64_t further = 0) {
  return isFrame(frame) && frame.addend() >= 0 && further >= -int64_t{frame.addend()} &&
         further <= int64_t{function.frame[frame.id()].sizeBytes} - frame.addend();
}

/// A value as a base plus a constant.
struct Sum {
  Operand base;
  uint64_t offset = 0;
};

Sum split(Rewriter& r, const Operand& x) {
  if (isFrame(x)) return {Operand::ofFrame(x.id()), uint32_t(x.addend())};
  const Inst* const sum = r.matchWithConstant(x, Add);
  return sum ? Sum{sum->source(0), sum->source(1).bits} : Sum{x};
}

/// (c ? k : l) op m  ->  c ? k op m : l op m
Rewrite pushIntoChoice(Rewriter& r, const Inst& inst) {
  const auto isConstant = [](const Operand& x) { return x.isConstant(); };
  const Inst* const choice = r.match(inst.source(0), Select);
  if (!choice || inst.sourceCount == 1 || !std::ranges::all_of(choice->sources().subspan(1), isConstant) ||
      !std::ranges::all_of(inst.sources().subspan(1), isConstant))
    return {};
  Operand arms[2];
  OperandList sources;
  sources.append(inst.sources().data(), inst.sources().data() + inst.sourceCount);
  for (const unsigned side : {0U, 1U}) {
    sources[0] = choice->source(1 + side);
    arms[side] = r.rebuild(inst, sources);
  }
  return {"operation-on-choice", r.select(choice->source(0), arms[0], arms[1])};
}

Rewrite propagateAdd(Rewriter& r, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  if (x.dwords == 2 && y.isConstant()) {
    // No object of the frame lies across the end of the addresses.
    const Operand lower = r.low(x);
    if (liesInObject(r.function, lower) && liesInObject(r.function, lower, signedValueOf(y)))
      return {"add-to-flat-frame", r.pack(Operand::ofFrame(lower.id(), lower.addend() + int32_t(y.bits)), r.high(x))};
    if (const Inst* const inner = r.matchWithConstant(x, Add))
      return {"wide-add-of-add", addConstantsFirst(r, *inner, inst)};
  }
  // (a - y) + y  ->  a
  for (const unsigned side : {0U, 1U}) {
    const Inst* const difference = r.matchInteger(inst.source(side), Sub);
    if (difference && difference->source(1) == inst.source(1 - side) && !difference->source(1).isUndef())
      return {"add-back", difference->source(0)};
  }
  return {};
}

Rewrite propagateSub(Rewriter& r, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  if (const Sum a = split(r, x), b = split(r, y); a.base == b.base)
    return {"difference-of-offsets", constantLike(x, a.offset - b.offset)};
  if (const Inst* const sum = r.matchInteger(x, Add))
    for (const unsigned side : {0U, 1U})
      if (sum->source(side) == y) return {"subtract-back", sum->source(1 - side)};
  if (x.dwords == 2 && r.high(x) == r.high(y) && !r.high(x).isUndef()) {
    const Operand a = r.low(x), b = r.low(y);
    if (liesInObject(r.function, a) && liesInObject(r.function, b) && a.id() == b.id())
      return {"difference-in-flat-frame", Operand::c64(uint64_t(int64_t{a.addend()} - b.addend()))};
  }
  return {};
}

bool isNeverNull(Rewriter& r, const Operand& x, const Operand& null) {
  if (x.dwords == 2) return null.isConstant(0) && r.match(r.high(x), Aperture);
  const Inst* const variable = r.match(x, Generic::Intrinsic);
  return isAllOnes(null) && variable && intrinsicOf(*variable) == Intrinsic::LdsVariable;
}

Rewrite propagateComparison(Rewriter& r, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  const IntPredicate predicate = intPredicateOf(inst);
  if (x.dwords == 0) return {};
  if (isEquality(predicate) && isNeverNull(r, x, y))
    return {"address-is-not-null", Operand::boolean(predicate == IntPredicate::Ne)};
  if (x.dwords == 2 && r.high(x) == r.high(y) && !r.high(x).isUndef())
    return {"compare-low", r.compare(withoutSign(predicate), r.low(x), r.low(y))};
  const Sum a = split(r, x), b = split(r, y);
  const bool isOrdered = isEquality(predicate) || (liesInObject(r.function, x) && liesInObject(r.function, y));
  if (a.base == b.base && isOrdered)
    return {"compare-offsets", r.compare(predicate, constantLike(x, a.offset), constantLike(x, b.offset))};
  return {};
}

/// a < b ? a : b  ->  min(a, b)
Rewrite selectExtreme(Rewriter& r, const Operand& x, const Operand& y, IntPredicate predicate) {
  if (isEquality(predicate)) return {"select-on-equality", predicate == IntPredicate::Eq ? y : x};
  const bool takesLess = withoutSign(predicate) == IntPredicate::Ult || withoutSign(predicate) == IntPredicate::Ule;
  const Generic ofSigned = takesLess ? SMin : SMax, ofUnsigned = takesLess ? UMin : UMax;
  return {"select-extreme", r.binary(comparesSigned(predicate) ? ofSigned : ofUnsigned, x, y)};
}

/// x < 0 ? 0 - x : x  ->  abs(x)
Rewrite selectMagnitude(Rewriter& r, const Inst& select, const Inst& test) {
  using enum IntPredicate;
  const IntPredicate predicate = intPredicateOf(test);
  if (select.type != Type::I32 || !test.source(1).isConstant(0) || !comparesSigned(predicate)) return {};
  const unsigned ifNegative = predicate == Slt || predicate == Sle ? 1 : 2;
  const Operand x = test.source(0);
  const Inst* const negation = r.matchInteger(select.source(ifNegative), Sub);
  if (!negation || !negation->source(0).isConstant(0) || !(negation->source(1) == x)) return {};
  return select.source(3 - ifNegative) == x ? Rewrite{"select-magnitude", r.emit(Abs, Type::I32, {x})} : Rewrite{};
}

Rewrite propagateSelect(Rewriter& r, const Inst& inst) {
  const Operand condition = inst.source(0), x = inst.source(1), y = inst.source(2);
  if (x.dwords == 2 && r.high(x) == r.high(y))
    return {"select-low", r.pack(r.select(condition, r.low(x), r.low(y)), r.high(x))};
  const Inst* const test = r.match(condition, ICmp);
  if (!test || (!(test->source(0) == x) && !(test->source(0) == y))) return {};
  // The other readers of the comparison must see the outcome that the choice follows.
  const bool isDefined = !mayBePoison(r.function, test->source(0)) && !mayBePoison(r.function, test->source(1));
  return isDefined ? selectByComparison(r, inst, *test) : Rewrite{};
}

Rewrite propagateIndexing(Rewriter& r, const Inst& inst) {
  const Operand tuple = inst.source(0);
  const uint64_t position = inst.source(1).bits + inst.source(2).bits;
  if (!inst.source(1).isConstant() || position >= tuple.dwords) return {};
  if (inst.is(ExtractDynamic)) return {"extract-at-constant", r.part(tuple, unsigned(position))};
  OperandList dwords;
  for (unsigned at = 0; at < tuple.dwords; ++at) dwords.push_back(at == position ? inst.source(3) : r.part(tuple, at));
  return {"insert-at-constant", r.pack(dwords)};
}
}  // namespace

Rewrite selectByComparison(Rewriter& r, const Inst& select, const Inst& test) {
  const Operand x = select.source(1), y = select.source(2);
  if (x.dwords == 0 || x.isUndef() || y.isUndef()) return {};
  if (test.source(0) == x && test.source(1) == y) return selectExtreme(r, x, y, intPredicateOf(test));
  if (test.source(0) == y && test.source(1) == x) return selectExtreme(r, x, y, swapped(intPredicateOf(test)));
  return selectMagnitude(r, select, test);
}

Rewrite propagateInteger(Rewriter& r, const Inst& inst) {
  if (indexesTuple(inst)) return propagateIndexing(r, inst);
  if (!isArithmetic(inst) || isPair(inst.type)) return {};
  if (inst.is(Select)) return propagateSelect(r, inst);
  if (inst.is(ICmp)) return propagateComparison(r, inst);
  if (inst.type == Type::I1) return {};
  if (const Rewrite rewrite = pushIntoChoice(r, inst)) return rewrite;
  switch (inst.generic()) {
    case Add: return propagateAdd(r, inst);
    case Sub: return propagateSub(r, inst);
    case PackHalves: return readHalvesAtSource(r, inst);
    default: return propagateBits(r, inst);
  }
}
}  // namespace swell
