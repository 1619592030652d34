// Rules for comparisons and booleans.
#include "ir/poison.h"
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
using enum Generic;
using enum IntPredicate;

/// With the sign bit flipped, signed numbers are in unsigned order.
KnownBits withSignFlipped(KnownBits x) {
  const uint64_t flipped = (x.zeros ^ x.ones) & uint64_t{1} << (x.width - 1);
  x.zeros ^= flipped;
  x.ones ^= flipped;
  return x;
}

/// The outcome, if what is known of the two sides settles it.
Rewrite decideByRanges(IntPredicate predicate, KnownBits a, KnownBits b) {
  if (isEquality(predicate)) {
    const bool differ = (a.ones & b.zeros) | (a.zeros & b.ones);
    return differ ? Rewrite{"known-to-differ", Operand::boolean(predicate == Ne)} : Rewrite{};
  }
  if (comparesSigned(predicate)) return decideByRanges(withoutSign(predicate), withSignFlipped(a), withSignFlipped(b));
  if (predicate == Ugt || predicate == Ule) std::swap(a, b);
  const bool asksLess = predicate == Ult || predicate == Ugt;
  if (a.most() < b.least()) return {"known-less", Operand::boolean(asksLess)};
  if (a.least() >= b.most()) return {"known-not-less", Operand::boolean(!asksLess)};
  return {};
}

/// x < (c << 32) and x > (c << 32) - 1 look only at the upper half.
bool isAtEdgeOfDword(IntPredicate predicate, const Operand& constant) {
  if (isEquality(predicate)) return false;
  const bool excludesConstant = withoutSign(predicate) == Ult || withoutSign(predicate) == Uge;
  return constant.low().isConstant(excludesConstant ? 0 : ~0U);
}

Rewrite narrowComparison(Rewriter& s, const Inst& inst, const KnownBits& a, const KnownBits& b) {
  const Operand x = inst.source(0), y = inst.source(1);
  const IntPredicate predicate = intPredicateOf(inst);
  if (a.signedBits() <= 32 && b.signedBits() <= 32) return {"compare-s32", s.compare(predicate, s.low(x), s.low(y))};
  if (a.unsignedBits() <= 32 && b.unsignedBits() <= 32)
    return {"compare-u32", s.compare(withoutSign(predicate), s.low(x), s.low(y))};
  if (y.isConstant() && (isAtEdgeOfDword(predicate, y) || s.low(x) == y.low()))
    return {"compare-high", s.compare(predicate, s.high(x), y.high())};
  return {};
}
}  // namespace

Rewrite simplifyComparison(Rewriter& s, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  const IntPredicate predicate = intPredicateOf(inst);
  // (c ? k : l) == m  ->  c, or its opposite
  const Inst* const choice = y.isConstant() ? s.match(x, Select) : nullptr;
  if (choice && choice->source(1).isConstant() && choice->source(2).isConstant()) {
    const Operand ifTrue = s.compare(predicate, choice->source(1), y),
                  ifFalse = s.compare(predicate, choice->source(2), y);
    return {"compare-choice", s.select(choice->source(0), ifTrue, ifFalse)};
  }
  const KnownBits a = s.known.of(x), b = s.known.of(y);
  if (const Rewrite outcome = decideByRanges(predicate, a, b)) return outcome;
  return inst.type == Type::I64 ? narrowComparison(s, inst, a, b) : Rewrite{};
}

/// !(a < b)  ->  a >= b
Rewrite simplifyLogic(Simplifier& s, const Inst& inst) {
  const Operand x = inst.source(0);
  if (!inst.is(Xor) || !inst.source(1).isConstant() || !x.isValue() || !s.hasOneUse(x) || !s.isInThisBlock(x))
    return {};
  const Inst* const test = s.function.definitionOf(x);
  if (!test->is(ICmp) && !test->is(FCmp)) return {};
  // A comparison of poison has one outcome for all its readers, which a second comparison need not share.
  if (mayBePoison(s.function, test->source(0)) || mayBePoison(s.function, test->source(1))) return {};
  if (test->is(ICmp))
    return {"not-of-compare", s.compare(inverted(intPredicateOf(*test)), test->source(0), test->source(1))};
  const auto predicate = unsigned(opposite(floatPredicateOf(*test)));
  return {"float-not-of-compare", s.emit(FCmp, test->type, {test->source(0), test->source(1)}, test->flags, predicate)};
}
}  // namespace swell
