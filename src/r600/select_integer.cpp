#include "r600/selector.h"

namespace swell::r600 {
namespace {

/// The instruction that does a generic one on a dword as it is, or Nop.
R600Op directOp(Generic opcode) {
  switch (opcode) {
    case Generic::Sub: return R600Op::SubInt;
    case Generic::Mul:
    case Generic::MulS24: return R600Op::MulloInt;
    case Generic::MulU24: return R600Op::MulUint24;
    case Generic::MulHighU: return R600Op::MulhiUint;
    case Generic::MulHighS: return R600Op::MulhiInt;
    case Generic::And: return R600Op::AndInt;
    case Generic::Or: return R600Op::OrInt;
    case Generic::Xor: return R600Op::XorInt;
    case Generic::Shl: return R600Op::Lshl;
    case Generic::LShr: return R600Op::Lshr;
    case Generic::AShr: return R600Op::Ashr;
    case Generic::SMin: return R600Op::MinInt;
    case Generic::SMax: return R600Op::MaxInt;
    case Generic::UMin: return R600Op::MinUint;
    case Generic::UMax: return R600Op::MaxUint;
    case Generic::FunnelRight: return R600Op::BitAlignInt;
    case Generic::LeadingZeros: return R600Op::FfbhUint;
    case Generic::TrailingZeros: return R600Op::FfblInt;
    case Generic::PopCount: return R600Op::BcntInt;
    case Generic::BitReverse: return R600Op::BfrevInt;
    default: return R600Op::Nop;
  }
}
}  // namespace

void Selector::selectInteger(const Inst& inst) {
  if (inst.is(Generic::MulWideU) || inst.is(Generic::MulWideS)) {
    const Operand a = source(inst, 0), b = source(inst, 1);
    return define(
        inst, Wide{alu_.mul(a, b), alu_.emit(inst.is(Generic::MulWideU) ? R600Op::MulhiUint : R600Op::MulhiInt, a, b)});
  }
  if (inst.type != Type::I64) return define(inst, integer(inst));
  switch (inst.generic()) {
    case Generic::ICmp: return define(inst, compare(intPredicateOf(inst), wide(inst, 0), wide(inst, 1)));
    case Generic::LeadingZeros:
    case Generic::TrailingZeros:
    case Generic::PopCount: return define(inst, wideCount(inst.generic(), wide(inst, 0)));
    default: return define(inst, wideInteger(inst));
  }
}

Operand Selector::integer(const Inst& inst) {
  Operand sources[3];
  if (inst.sourceCount == 0 || inst.sourceCount > 3 || inst.is(Generic::Call)) refuse(inst);
  for (unsigned at = 0; at < inst.sourceCount; ++at) sources[at] = source(inst, at);
  const auto [a, b, c] = sources;
  if (const R600Op op = directOp(inst.generic()); op != R600Op::Nop) return alu_.emit(op, a, b, c);
  switch (inst.generic()) {
    case Generic::Add: return addition(inst);
    case Generic::ICmp: return compare(intPredicateOf(inst), a, b);
    case Generic::Abs: return alu_.emit(R600Op::MaxInt, a, alu_.sub(kZero, a));
    case Generic::UAddSat:
    case Generic::USubSat:
    case Generic::SAddSat:
    case Generic::SSubSat: return saturating(inst.generic(), a, b);
    case Generic::ExtractU:
    case Generic::ExtractS:
      return alu_.extract(a, b, unsigned(c.bits), inst.is(Generic::ExtractS) ? Extension::Sign : Extension::Zero);
    case Generic::PackHalves: return alu_.emit(R600Op::BfiInt, c32(0xffff), a, alu_.shl(b, c32(16)));
    case Generic::Permute: return permute(inst);
    case Generic::UDiv:
    case Generic::SDiv:
    case Generic::URem:
    case Generic::SRem: return divide(inst.generic(), a, b);
    default: refuse(inst);
  }
}

Operand Selector::addition(const Inst& inst) {
  for (unsigned at = 0; at < 2; ++at) {
    if (const Inst* const product = fusableProduct(inst, at, R600Op::MulUint24)) {
      return alu_.emit(R600Op::MuladdUint24, product->source(0), product->source(1), source(inst, 1 - at));
    }
  }
  return alu_.add(source(inst, 0), source(inst, 1));
}

Operand Selector::compare(IntPredicate predicate, Operand a, Operand b) {
  using enum R600Op;
  switch (predicate) {
    case IntPredicate::Eq: return alu_.emit(SeteInt, a, b);
    case IntPredicate::Ne: return alu_.emit(SetneInt, a, b);
    case IntPredicate::Ugt: return alu_.emit(SetgtUint, a, b);
    case IntPredicate::Uge: return alu_.emit(SetgeUint, a, b);
    case IntPredicate::Ult: return alu_.emit(SetgtUint, b, a);
    case IntPredicate::Ule: return alu_.emit(SetgeUint, b, a);
    case IntPredicate::Sgt: return alu_.emit(SetgtInt, a, b);
    case IntPredicate::Sge: return alu_.emit(SetgeInt, a, b);
    case IntPredicate::Slt: return alu_.emit(SetgtInt, b, a);
    case IntPredicate::Sle: return alu_.emit(SetgeInt, b, a);
  }
  SWELL_UNREACHABLE("an integer predicate");
}

Operand Selector::saturating(Generic opcode, Operand a, Operand b) {
  if (opcode == Generic::UAddSat) return alu_.add(alu_.emit(R600Op::MinUint, a, alu_.bitNot(b)), b);
  if (opcode == Generic::USubSat) return alu_.sub(alu_.emit(R600Op::MaxUint, a, b), b);
  // The result has overflowed, towards the sign of a, if it has lost a sign that the other source agrees with.
  const bool adds = opcode == Generic::SAddSat;
  const Operand wrapped = adds ? alu_.add(a, b) : alu_.sub(a, b);
  const Operand lostSign = alu_.bitXor(a, wrapped);
  const Operand overflow = alu_.bitAnd(lostSign, alu_.bitXor(b, adds ? wrapped : a));
  const Operand limit = alu_.bitXor(alu_.ashr(a, c32(31)), c32(0x7fffffff));
  return alu_.emit(R600Op::CndgeInt, overflow, wrapped, limit);
}

/// After Rodeheffer, "Software Integer Division", 2008: one Newton step on the reciprocal leaves a quotient that is at
/// most 2 too small.
Operand Selector::divide(Generic opcode, Operand a, Operand b) {
  const bool wantsQuotient = opcode == Generic::UDiv || opcode == Generic::SDiv;
  Operand sign = kZero;
  if (opcode == Generic::SDiv || opcode == Generic::SRem) {
    sign = alu_.ashr(wantsQuotient ? alu_.bitXor(a, b) : a, c32(31));
    a = alu_.emit(R600Op::MaxInt, a, alu_.sub(kZero, a));
    b = alu_.emit(R600Op::MaxInt, b, alu_.sub(kZero, b));
  }
  const Operand estimate = alu_.emit(R600Op::RecipUint, b);
  const Operand error = alu_.mul(alu_.sub(kZero, b), estimate);
  const Operand reciprocal = alu_.add(estimate, alu_.emit(R600Op::MulhiUint, estimate, error));
  Operand quotient = alu_.emit(R600Op::MulhiUint, a, reciprocal);
  Operand remainder = alu_.sub(a, alu_.mul(quotient, b));
  for (unsigned step = 0; step < 2; ++step) {
    quotient = alu_.sub(quotient, alu_.emit(R600Op::SetgeUint, remainder, b));
    remainder = alu_.emit(R600Op::MinUint, remainder, alu_.sub(remainder, b));
  }
  return alu_.sub(alu_.bitXor(wantsQuotient ? quotient : remainder, sign), sign);
}

Operand Selector::permute(const Inst& inst) {
  constexpr unsigned kZeroByte = 12;
  const Operand selector = source(inst, 2);
  if (!selector.isConstant()) refuse(inst);
  Operand result = kZero;
  for (unsigned bit = 0; bit < 32; bit += 8) {
    const unsigned choice = selector.bits >> bit & 0xff;
    if (choice == kZeroByte) continue;
    if (choice >= 8) refuse(inst);
    const Operand byte = alu_.extract(source(inst, choice < 4), c32(8 * choice), 8, Extension::Zero);
    result = alu_.bitOr(result, alu_.shl(byte, c32(bit)));
  }
  return result;
}

Selector::Wide Selector::wideInteger(const Inst& inst) {
  const Generic opcode = inst.generic();
  if (inst.sourceCount != 2) refuse(inst);
  const Wide a = wide(inst, 0);
  if (opcode == Generic::Shl || opcode == Generic::LShr || opcode == Generic::AShr) {
    return wideShift(opcode, a, source(inst, 1));
  }
  const Wide b = wide(inst, 1);
  const auto pick = [&](IntPredicate predicate) {
    const Operand takesFirst = compare(predicate, a, b);
    return Wide{alu_.select(takesFirst, a.low, b.low), alu_.select(takesFirst, a.high, b.high)};
  };
  switch (opcode) {
    case Generic::Add: {
      const Operand carry = alu_.emit(R600Op::AddcUint, a.low, b.low);
      return {alu_.add(a.low, b.low), alu_.add(alu_.add(a.high, b.high), carry)};
    }
    case Generic::Sub: {
      const Operand borrow = alu_.emit(R600Op::SubbUint, a.low, b.low);
      return {alu_.sub(a.low, b.low), alu_.sub(alu_.sub(a.high, b.high), borrow)};
    }
    case Generic::Mul: {
      const Operand carried = alu_.emit(R600Op::MulhiUint, a.low, b.low);
      const Operand partial = alu_.add(carried, alu_.mul(a.low, b.high));
      return {alu_.mul(a.low, b.low), alu_.add(partial, alu_.mul(a.high, b.low))};
    }
    case Generic::And:
    case Generic::Or:
    case Generic::Xor: return {alu_.emit(directOp(opcode), a.low, b.low), alu_.emit(directOp(opcode), a.high, b.high)};
    case Generic::SMin: return pick(IntPredicate::Slt);
    case Generic::SMax: return pick(IntPredicate::Sgt);
    case Generic::UMin: return pick(IntPredicate::Ult);
    case Generic::UMax: return pick(IntPredicate::Ugt);
    default: refuse(inst);
  }
}

/// Shifts by the amount modulo 32, and then by a whole dword if its bit 5 says so.
Selector::Wide Selector::wideShift(Generic opcode, Wide x, Operand amount) {
  const Operand wholeDword = alu_.bitAnd(amount, c32(32));
  const auto choose = [&](Operand within, Operand across) {
    return alu_.emit(R600Op::CndeInt, wholeDword, within, across);
  };
  if (opcode != Generic::Shl) {
    const Operand high = alu_.emit(directOp(opcode), x.high, amount);
    const Operand fill = opcode == Generic::AShr ? alu_.ashr(x.high, c32(31)) : kZero;
    return {choose(alu_.emit(R600Op::BitAlignInt, x.high, x.low, amount), high), choose(high, fill)};
  }
  const Operand low = alu_.shl(x.low, amount);
  Operand high = x.high;
  if (!amount.isConstant()) {
    // A right shift by 32 - n, in two steps so that n may be 0.
    const Operand upper = alu_.lshr(x.high, c32(1)), lower = alu_.emit(R600Op::BitAlignInt, x.high, x.low, c32(1));
    high = alu_.emit(R600Op::BitAlignInt, upper, lower, alu_.bitNot(amount));
  } else if (amount.bits % 32) {
    high = alu_.emit(R600Op::BitAlignInt, x.high, x.low, c32(32 - amount.bits % 32));
  }
  return {choose(low, kZero), choose(high, low)};
}

Operand Selector::compare(IntPredicate predicate, Wide a, Wide b) {
  if (predicate == IntPredicate::Eq || predicate == IntPredicate::Ne) {
    const Operand lowDifference = alu_.bitXor(a.low, b.low);
    return compare(predicate, alu_.bitOr(lowDifference, alu_.bitXor(a.high, b.high)), kZero);
  }
  const Operand byLow = compare(withoutSign(predicate), a.low, b.low), byHigh = compare(predicate, a.high, b.high);
  // Equal high halves may already give the answer of the low ones, as in a test of the sign.
  const bool holdsIfEqual = predicate == IntPredicate::Uge || predicate == IntPredicate::Ule ||
                            predicate == IntPredicate::Sge || predicate == IntPredicate::Sle;
  if (byLow == (holdsIfEqual ? kAllOnes : kZero)) return byHigh;
  return alu_.emit(R600Op::CndeInt, alu_.bitXor(a.high, b.high), byLow, byHigh);
}

Operand Selector::wideCount(Generic opcode, Wide x) {
  const Operand ofLow = alu_.emit(directOp(opcode), x.low), ofHigh = alu_.emit(directOp(opcode), x.high);
  if (opcode == Generic::PopCount) return alu_.add(ofLow, ofHigh);
  // A search that fails gives all ones, which the OR keeps and the minimum passes over.
  const bool startsHigh = opcode == Generic::LeadingZeros;
  const Operand inFirst = startsHigh ? ofHigh : ofLow, inSecond = startsHigh ? ofLow : ofHigh;
  return alu_.emit(R600Op::MinUint, inFirst, alu_.bitOr(inSecond, c32(32)));
}
}  // namespace swell::r600
