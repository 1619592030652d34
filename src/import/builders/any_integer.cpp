#include "import/builders/any_integer.h"

namespace swell {
namespace {
using enum Generic;

bool readsSign(Generic opcode) {
  return opcode == AShr || opcode == SMin || opcode == SMax || opcode == SDiv || opcode == SRem;
}
unsigned containerBits(const AnyInteger& x) { return 32U * x.limbs[0].dwords * x.limbs.size(); }
}  // namespace

AnyInteger IntegerBuilder::constant(unsigned bits, int64_t value) {
  AnyInteger result{bits, {Operand::constant(value, bits > 32 ? 2 : 1)}};
  result.limbs.resize((bits + 63) / 64, Operand::c64(value >> 63));
  return result;
}

AnyInteger IntegerBuilder::extended(Number x, Extension extension) {
  AnyInteger result = x;
  result.limbs.back() = b_.extendInPlace(x.limbs.back(), (x.bits - 1) % 64 + 1, extension);
  return result;
}

AnyInteger IntegerBuilder::resize(Number x, unsigned bits, Extension extension) {
  AnyInteger result = bits > x.bits ? extended(x, extension) : x;
  result.bits = bits;
  Operand& first = result.limbs[0];
  if (bits <= 32 && first.dwords == 2) first = b_.low(first);
  if (bits > 32 && first.dwords == 1) first = b_.widen(first, extension);
  const unsigned limbs = (bits + 63) / 64;
  const bool fillsWithSign = extension == Extension::Sign && limbs > result.limbs.size();
  result.limbs.resize(limbs, fillsWithSign ? b_.ashr(result.limbs.back(), 63) : Operand::c64(0));
  return result;
}

Operand IntegerBuilder::narrowBinary(Generic opcode, Number a, Number b, uint32_t flags) {
  if (isShift(opcode)) {
    // An amount below the width lies in the low six bits.
    const Operand amount = b_.low(b.bits < 6 ? extended(b, Extension::Zero).limbs[0] : b.limbs[0]);
    const Operand x = opcode == Shl ? a.limbs[0] : extended(a, signedIf(opcode == AShr)).limbs[0];
    return b_.binary(opcode, x, amount, a.isNative() ? flags : 0);
  }
  if (hasTrait(opcode, GenericTrait::CarriesOnlyUp) || a.isNative())
    return b_.binary(opcode, a.limbs[0], b.limbs[0], a.isNative() ? flags : 0);
  const Operand first = extended(a, signedIf(readsSign(opcode))).limbs[0];
  return b_.binary(opcode, first, extended(b, signedIf(readsSign(opcode))).limbs[0]);
}

AnyInteger IntegerBuilder::binary(Generic opcode, Number a, Number b, uint32_t flags) {
  if (saturates(opcode)) return saturate(opcode, a, b);
  if (!a.isWide()) return {a.bits, {narrowBinary(opcode, a, b, flags)}};
  switch (opcode) {
    case Add:
    case Sub: return addWide(opcode, a, b);
    case Mul: return multiplyWide(a, b);
    case Shl: return shiftWide(opcode, a, dwordOf(b, 0));
    case LShr:
    case AShr: return shiftWide(opcode, extended(a, signedIf(opcode == AShr)), dwordOf(b, 0));
    case SMin: return select(compare(IntPredicate::Slt, a, b), a, b);
    case SMax: return select(compare(IntPredicate::Sgt, a, b), a, b);
    case UMin: return select(compare(IntPredicate::Ult, a, b), a, b);
    case UMax: return select(compare(IntPredicate::Ugt, a, b), a, b);
    case And:
    case Or:
    case Xor: break;
    default: return divideWide(opcode, a, b);
  }
  AnyInteger result = a;
  for (unsigned at = 0; at < a.limbs.size(); ++at) result.limbs[at] = b_.binary(opcode, a.limbs[at], b.limbs[at]);
  return result;
}

AnyInteger IntegerBuilder::addWide(Generic opcode, Number a, Number b) {
  AnyInteger result = a;
  Operand carry = Operand::boolean(false);
  for (unsigned at = 0; at < a.limbs.size(); ++at) {
    const Operand x = a.limbs[at], y = b.limbs[at];
    const Operand plain = b_.binary(opcode, x, y);
    result.limbs[at] = b_.binary(opcode, plain, b_.widen(b_.select(carry, Operand::c32(1), Operand::c32(0))));
    const Operand passesOn = b_.bitAnd(carry, b_.compare(IntPredicate::Eq, plain, opcode == Add ? -1 : 0));
    carry = b_.bitOr(passesOn, b_.compare(opcode == Add ? IntPredicate::Ult : IntPredicate::Ugt, plain, x));
  }
  return result;
}

AnyInteger IntegerBuilder::multiplyWide(Number a, Number b) {
  const unsigned size = 2 * a.limbs.size();
  OperandList sum(size, Operand::c32(0));
  for (unsigned row = 0; row < size; ++row) {
    Operand carry = Operand::c32(0);
    for (unsigned at = row; at < size; ++at) {
      // A product of dwords and two more dwords fit 64 bits.
      Operand term = b_.emit(MulWideU, Type::I64, {dwordOf(a, at - row), dwordOf(b, row)});
      term = b_.add(term, b_.widen(sum[at]));
      term = b_.add(term, b_.widen(carry));
      sum[at] = b_.low(term);
      carry = b_.high(term);
    }
  }
  AnyInteger result = a;
  for (unsigned at = 0; at < size; at += 2) result.limbs[at / 2] = b_.pack(sum[at], sum[at + 1]);
  return result;
}

AnyInteger IntegerBuilder::shiftWide(Generic opcode, Number x, Operand amount) {
  const int size = 2 * int(x.limbs.size()), direction = opcode == Shl ? -1 : 1;
  const Operand fill = opcode == AShr ? b_.ashr(dwordOf(x, size - 1), 31) : Operand::c32(0);
  OperandList dwords;
  for (int at = 0; at < size; ++at) dwords.push_back(dwordOf(x, at));
  const auto dwordAt = [&](int at) { return at >= 0 && at < size ? dwords[at] : fill; };
  for (int step = 1; step < size; step *= 2) {
    const Operand moves = b_.compare(IntPredicate::Ne, b_.bitAnd(amount, 32U * step), 0);
    OperandList moved;
    for (int at = 0; at < size; ++at) moved.push_back(b_.select(moves, dwordAt(at + direction * step), dwords[at]));
    dwords = moved;
  }
  const Operand rest = b_.bitAnd(amount, 31);
  const auto shifted = [&](int at) {
    if (opcode != Shl) return b_.emit(FunnelRight, Type::I32, {dwordAt(at + 1), dwords[at], rest});
    return b_.high(b_.binary(Shl, b_.pack(dwordAt(at - 1), dwords[at]), rest));
  };
  AnyInteger result = x;
  for (int at = 0; at < size; at += 2) {
    const Operand lower = shifted(at);
    result.limbs[at / 2] = b_.pack(lower, shifted(at + 1));
  }
  return result;
}

AnyInteger IntegerBuilder::divideWide(Generic opcode, Number a, Number b) {
  if (readsSign(opcode)) {
    const Operand isDividendNegative = isNegative(a);
    const AnyInteger dividend = negateIf(isDividendNegative, a);
    const AnyInteger result = divideWide(opcode == SDiv ? UDiv : URem, dividend, absolute(b));
    return negateIf(opcode == SDiv ? b_.bitXor(isDividendNegative, isNegative(b)) : isDividendNegative, result);
  }
  // A bit for each round: the dividend leaves `quotient` at the top as the quotient comes in at the bottom.
  AnyInteger quotient = a, remainder = constant(a.bits, 0);
  const BlockId header = b_.beginLoop();
  Inst* const rounds = b_.phi(Operand::c32(a.bits), Operand::undef(1));
  SmallVector<Inst*, 8> phis;
  for (AnyInteger* const carried : {&quotient, &remainder}) {
    for (Operand& limb : carried->limbs) {
      phis.push_back(b_.phi(limb, limb));
      limb = phis.back()->result();
    }
  }
  const Operand overflows = isNegative(remainder);
  const AnyInteger nextBit = shift(LShr, quotient, a.bits - 1);
  remainder = binary(Or, shift(Shl, remainder, 1), nextBit);
  const Operand fits = b_.bitOr(overflows, compare(IntPredicate::Uge, remainder, b));
  remainder = select(fits, binary(Sub, remainder, b), remainder);
  quotient = shift(Shl, quotient, 1);
  quotient = binary(Or, quotient, select(fits, constant(a.bits, 1), constant(a.bits, 0)));
  for (unsigned at = 0; at < a.limbs.size(); ++at) {
    phis[at]->source(1) = quotient.limbs[at];
    phis[a.limbs.size() + at]->source(1) = remainder.limbs[at];
  }
  rounds->source(1) = b_.add(rounds->result(), -1);
  b_.endLoop(header, b_.compare(IntPredicate::Ne, rounds->source(1), 0));
  return opcode == UDiv ? quotient : remainder;
}

Operand IntegerBuilder::compare(IntPredicate predicate, Number a, Number b) {
  if (a.isNative()) return b_.compare(predicate, a.limbs[0], b.limbs[0]);
  const Extension extension = signedIf(comparesSigned(predicate));
  const AnyInteger x = extended(a, extension), y = extended(b, extension);
  const IntPredicate asUnsigned = withoutSign(predicate);
  Operand result;
  for (unsigned at = 0; at < x.limbs.size(); ++at) {
    const Operand here = b_.compare(at + 1 == x.limbs.size() ? predicate : asUnsigned, x.limbs[at], y.limbs[at]);
    result = at ? b_.select(b_.compare(IntPredicate::Eq, x.limbs[at], y.limbs[at]), result, here) : here;
  }
  return result;
}

AnyInteger IntegerBuilder::select(Operand condition, Number ifTrue, Number ifFalse) {
  AnyInteger result = ifTrue;
  for (unsigned at = 0; at < result.limbs.size(); ++at)
    result.limbs[at] = b_.select(condition, ifTrue.limbs[at], ifFalse.limbs[at]);
  return result;
}

AnyInteger IntegerBuilder::negateIf(Operand condition, Number x) {
  return select(condition, binary(Sub, constant(x.bits, 0), x), x);
}

AnyInteger IntegerBuilder::absolute(Number x) {
  if (x.bits > 32) return negateIf(isNegative(x), x);
  return {x.bits, {b_.emit(Abs, Type::I32, {extended(x, Extension::Sign).limbs[0]})}};
}

Operand IntegerBuilder::overflowed(Generic opcode, Extension extension, Number a, Number b, Number result) {
  if (opcode == Mul) {
    const AnyInteger first = resize(a, 2 * a.bits, extension);
    const AnyInteger exact = binary(Mul, first, resize(b, 2 * a.bits, extension));
    return compare(IntPredicate::Ne, exact, resize(result, 2 * a.bits, extension));
  }
  if (extension == Extension::Zero)
    return opcode == Add ? compare(IntPredicate::Ult, result, a) : compare(IntPredicate::Ult, a, b);
  const Operand hasFallen = compare(IntPredicate::Slt, result, a);
  return b_.bitXor(hasFallen, compare(opcode == Add ? IntPredicate::Slt : IntPredicate::Sgt, b, constant(b.bits, 0)));
}

AnyInteger IntegerBuilder::signedLimit(unsigned bits, Operand isLeast) {
  const AnyInteger least = shift(Shl, constant(bits, 1), bits - 1);
  return select(isLeast, least, binary(Xor, least, constant(bits, -1)));
}

AnyInteger IntegerBuilder::saturate(Generic opcode, Number a, Number b) {
  const bool isSigned = opcode == SAddSat || opcode == SSubSat;
  if (a.bits <= 32) {
    const unsigned spare = 32 - a.bits;
    const Operand first = b_.shl(a.limbs[0], spare);
    return {a.bits, {b_.lshr(b_.binary(opcode, first, b_.shl(b.limbs[0], spare)), spare)}};
  }
  const Generic plain = opcode == UAddSat || opcode == SAddSat ? Add : Sub;
  const AnyInteger result = binary(plain, a, b);
  const int64_t unsignedLimit = plain == Add ? -1 : 0;
  const AnyInteger limit = isSigned ? signedLimit(a.bits, isNegative(a)) : constant(a.bits, unsignedLimit);
  return select(overflowed(plain, signedIf(isSigned), a, b, result), limit, result);
}

AnyInteger IntegerBuilder::saturatingShift(Extension extension, Number x, Number amount) {
  const bool isSigned = extension == Extension::Sign;

  const AnyInteger result = binary(Shl, x, amount);
  const AnyInteger limit = isSigned ? signedLimit(x.bits, isNegative(x)) : constant(x.bits, -1);
  return select(compare(IntPredicate::Ne, binary(isSigned ? AShr : LShr, result, amount), x), limit, result);
}

AnyInteger IntegerBuilder::funnelShift(Generic direction, Number upper, Number lower, Number amount) {
  const bool toLeft = direction == Shl;
  const unsigned bits = upper.bits;
  if (bits == 32) {
    const Operand top = upper.limbs[0], bottom = lower.limbs[0], by = amount.limbs[0];
    if (!toLeft) return {bits, {b_.emit(FunnelRight, Type::I32, {top, bottom, by})}};
    if (by.isConstant()) return by.bits % 32 ? funnelShift(LShr, upper, lower, constant(32, 32 - by.bits % 32)) : upper;
    return {bits, {b_.high(b_.binary(Shl, b_.pack(bottom, top), b_.bitAnd(by, 31)))}};
  }
  if (bits == 1) return toLeft ? upper : lower;
  const AnyInteger by = binary(URem, amount, constant(bits, bits));
  // The other side moves by the rest of the width, in two steps since that may be all of it.
  const AnyInteger rest = binary(Sub, constant(bits, bits - 1), by);
  const Generic backwards = toLeft ? LShr : Shl;
  const AnyInteger kept = binary(direction, toLeft ? upper : lower, by);
  Number other = toLeft ? lower : upper;
  if (by.limbs[0].isConstant(0)) return kept;
  if (rest.limbs[0].isConstant()) return binary(Or, kept, shift(backwards, other, rest.limbs[0].bits + 1));
  return binary(Or, kept, binary(backwards, shift(backwards, other, 1), rest));
}

Operand IntegerBuilder::count(Generic opcode, Number x, AtZero atZero) {
  const AnyInteger clean = extended(x, Extension::Zero);
  const unsigned size = x.limbs.size(), container = containerBits(x);
  Operand result;
  for (unsigned at = 0; at < size; ++at) {
    Operand here = b_.emit(opcode, integerTypeOf(clean.limbs[at]), {clean.limbs[at]});
    if (opcode == PopCount) {
      result = at ? b_.add(result, here) : here;
      continue;
    }
    // A search that finds nothing gives all ones, which the Or keeps.
    here = b_.bitOr(here, Operand::c32(64 * (opcode == LeadingZeros ? size - 1 - at : at)));
    result = at ? b_.binary(UMin, result, here) : here;
  }
  if (opcode == PopCount) return result;
  if (atZero == AtZero::Width)
    result = b_.binary(UMin, result, Operand::c32(opcode == LeadingZeros ? container : x.bits));
  return opcode == LeadingZeros ? b_.add(result, int64_t{x.bits} - container) : result;
}

AnyInteger IntegerBuilder::reverse(Number x, Reversal reversal) {
  const bool bytesOnly = reversal == Reversal::Bytes;
  const auto reversed = [&](Operand dword) {
    if (bytesOnly)
      return b_.emit(Permute, Type::I32, {dword, dword, Operand::c32(x.bits == 16 ? 0x0c0c0001 : 0x00010203)});
    return b_.emit(BitReverse, Type::I32, {dword});
  };
  if (bytesOnly && x.bits == 16) return {16, {reversed(x.limbs[0])}};
  AnyInteger result{containerBits(x), {}};
  for (unsigned at = x.limbs.size(); at--;) {
    const Operand upper = reversed(b_.low(x.limbs[at]));
    result.limbs.push_back(x.bits <= 32 ? upper : b_.pack(reversed(b_.high(x.limbs[at])), upper));
  }
  return resize(shift(LShr, result, result.bits - x.bits), x.bits);
}

Operand IntegerBuilder::toFloat(Number x, Extension extension, Type type) {
  const bool isSigned = extension == Extension::Sign;

  if (!x.isWide()) {
    const Operand whole = extended(x, extension).limbs[0];
    return b_.convert(isSigned ? SIntToFloat : UIntToFloat, type, integerTypeOf(whole), whole);
  }
  // The top bits round as the whole number does, if the lowest of them tells whether any below is set. A bfloat takes
  // as few as a double holds exactly.
  const AnyInteger magnitude = isSigned ? absolute(x) : x;
  const Operand length = b_.sub(Operand::c32(x.bits), count(LeadingZeros, magnitude));
  const Operand dropped = b_.binary(USubSat, length, Operand::c32(type == Type::Bf16 ? 32 : 64));
  const AnyInteger amount = resize({32, {dropped}}, x.bits), top = binary(LShr, magnitude, amount);
  const Operand isInexact = compare(IntPredicate::Ne, binary(Shl, top, amount), magnitude);
  const Operand sticky = b_.bitOr(top.limbs[0], b_.select(isInexact, Operand::c64(1), Operand::c64(0)));
  const Type wide = type == Type::F64 || type == Type::Bf16 ? Type::F64 : Type::F32;
  Operand result = b_.emit(Ldexp, wide, {b_.convert(UIntToFloat, wide, Type::I64, sticky), dropped});
  if (isSigned) {
    const Operand isBelowZero = isNegative(x);
    result = b_.select(isBelowZero, b_.emit(FNeg, wide, {result}), result);
  }
  return wide == type ? result : b_.convert(FConvert, type, wide, result);
}

AnyInteger IntegerBuilder::fromFloat(Operand x, Type type, unsigned bits, Extension extension) {
  const bool isSigned = extension == Extension::Sign;
  if (bits <= 64)
    return {bits, {b_.convert(isSigned ? FloatToSInt : FloatToUInt, bits > 32 ? Type::I64 : Type::I32, type, x)}};
  if (type != Type::F64) x = b_.convert(FConvert, Type::F64, type, x);
  const Operand magnitude = b_.emit(FAbs, Type::F64, {x});
  const Operand spare = b_.binary(SMax, b_.add(b_.emit(FrexpExponent, Type::F64, {magnitude}), -64), Operand::c32(0));
  const AnyInteger top =
      fromFloat(b_.emit(Ldexp, Type::F64, {magnitude, b_.negate(spare)}), Type::F64, 64, Extension::Zero);
  const AnyInteger widened = resize(top, bits), result = binary(Shl, widened, resize({32, {spare}}, bits));
  return isSigned ? negateIf(b_.compare(IntPredicate::Slt, b_.high(x), 0), result) : result;
}
}  // namespace swell
