// Rules for comparisons and booleans.
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
using enum Generic;

/// The outcome, if the ranges of the two sides settle it.
Operand decideByRanges(IntPredicate predicate, KnownBits a, KnownBits b) {
  using enum IntPredicate;
  if (predicate <= Ne)
    return (a.ones & b.zeros) | (a.zeros & b.ones) ? Operand::boolean(predicate == Ne) : Operand::off();
  if (predicate >= Sgt) {
    // With the sign bit flipped, signed numbers are in unsigned order.
    for (KnownBits* const side : {&a, &b}) {
      const uint64_t flipped = (side->zeros ^ side->ones) & uint64_t{1} << (side->width - 1);
      side->zeros ^= flipped;
      side->ones ^= flipped;
    }
    predicate = IntPredicate(unsigned(predicate) - (unsigned(Sgt) - unsigned(Ugt)));
  }
  if (predicate == Ugt || predicate == Ule) std::swap(a, b);
  const bool asksLess = predicate == Ult || predicate == Ugt;
  if (a.most() < b.least()) return Operand::boolean(asksLess);
  return a.least() >= b.most() ? Operand::boolean(!asksLess) : Operand::off();
}

Operand narrowComparison(Simplifier& s, const Inst& inst, const KnownBits& a, const KnownBits& b) {
  const Operand x = inst.source(0), y = inst.source(1);
  const auto predicate = intPredicateOf(inst);
  if (a.signedBits() <= 32 && b.signedBits() <= 32) return s.compare(predicate, s.low(x), s.low(y));
  if (a.unsignedBits() <= 32 && b.unsignedBits() <= 32) return s.compare(withoutSign(predicate), s.low(x), s.low(y));
  if (!y.isConstant()) return {};
  // x < (c << 32) and x > (c << 32) - 1 look only at the upper half.
  const bool isBelow = predicate == IntPredicate::Ult || predicate == IntPredicate::Slt ||
                       predicate == IntPredicate::Uge || predicate == IntPredicate::Sge;
  const bool isAtEdge = predicate > IntPredicate::Ne && uint32_t(y.bits) == (isBelow ? 0 : ~0U);
  return isAtEdge || (s.low(x).isConstant() && s.low(x) == y.low()) ? s.compare(predicate, s.high(x), y.high())
                                                                    : Operand::off();
}
}  // namespace

Operand simplifyComparison(Simplifier& s, Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  const auto predicate = intPredicateOf(inst);
  // (c ? k : l) == m  ->  c, or its opposite
  const Inst* const choice = y.isConstant() ? s.match(x, Select) : nullptr;
  if (choice && choice->source(1).isConstant() && choice->source(2).isConstant())
    return s.select(choice->source(0), s.compare(predicate, choice->source(1), y),
                    s.compare(predicate, choice->source(2), y));
  const KnownBits a = s.known.of(x), b = s.known.of(y);
  if (const Operand outcome = decideByRanges(predicate, a, b); !outcome.isOff()) return outcome;
  return inst.type == Type::I64 ? narrowComparison(s, inst, a, b) : Operand::off();
}

/// !(a < b)  ->  a >= b
Operand simplifyLogic(Simplifier& s, Inst& inst) {
  if (!inst.is(Xor) || !inst.source(1).isConstant() || !s.hasOneUse(inst.source(0))) return {};
  const Inst* const inner = s.function.definitionOf(inst.source(0));
  if (!inner || !(inner->is(ICmp) || inner->is(FCmp)) || !s.isInThisBlock(inst.source(0))) return {};
  const unsigned opposite =
      inner->is(ICmp) ? unsigned(inverted(intPredicateOf(*inner))) : inner->variant ^ unsigned(FloatPredicate::True);
  return s.emit(inner->generic(), inner->type, {inner->source(0), inner->source(1)}, inner->flags, opposite);
}
}  // namespace swell
