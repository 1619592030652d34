// Rules that turn 64-bit integer operations into 32-bit ones.
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
using enum Generic;

bool wantsHigh(uint64_t wanted) { return wanted >> 32; }
bool wantsLow(uint64_t wanted) { return uint32_t(wanted); }

Operand onLowHalves(Simplifier& s, const Inst& inst, uint32_t flags = 0) {
  return s.binary(inst.generic(), s.low(inst.source(0)), s.low(inst.source(1)), flags);
}

Operand onEachHalf(Simplifier& s, const Inst& inst) {
  const Operand lower = onLowHalves(s, inst, inst.flags);
  return s.pack(lower, s.binary(inst.generic(), s.high(inst.source(0)), s.high(inst.source(1)), inst.flags));
}

Operand withAnyHigh(Simplifier& s, Operand lower) { return s.pack(lower, Operand::undef(1)); }

Rewrite simplifySum(Simplifier& s, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  if (const Inst* const inner = y.isConstant() && inst.is(Add) ? s.matchWithConstant(x, Add) : nullptr)
    return {"wide-add-of-add", addConstantsFirst(s, *inner, inst)};
  // Most such sums are addresses, of which nothing is known.
  const KnownBits a = s.known.of(x);
  if (a.unsignedBits() > 32)
    return s.low(y).isConstant(0) ? Rewrite{"sum-without-carry", onEachHalf(s, inst)} : Rewrite{};
  const KnownBits b = s.known.of(y);
  const bool staysNarrow =
      inst.is(Add) ? b.unsignedBits() <= 32 && (a.most() + b.most()) >> 32 == 0 : a.least() >= b.most();
  return staysNarrow ? Rewrite{"narrow-sum", s.widen(onLowHalves(s, inst, InstFlag::NoUnsignedWrap))} : Rewrite{};
}

Rewrite simplifyMul(Simplifier& s, const Inst& inst) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  const Operand x = s.low(inst.source(0)), y = s.low(inst.source(1));
  if (a.unsignedBits() <= 32 && b.unsignedBits() <= 32) return {"mul-of-u32", s.emit(MulWideU, Type::I64, {x, y})};
  if (a.signedBits() <= 32 && b.signedBits() <= 32) return {"mul-of-s32", s.emit(MulWideS, Type::I64, {x, y})};
  return {};
}

Rewrite simplifyWideProduct(Simplifier& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0), y = inst.source(1);
  if (!wantsHigh(wanted)) return {"product-for-low", withAnyHigh(s, s.mul(x, y))};
  const KnownBits a = s.known.of(x), b = s.known.of(y);
  const bool isUnsigned = inst.is(MulWideU) || (a.isNonNegative() && b.isNonNegative());
  if (isUnsigned && a.most() * b.most() >> 32 == 0)
    return {"narrow-product", s.widen(s.mul(x, y, InstFlag::NoUnsignedWrap))};
  if (!wantsLow(wanted))
    return {"product-for-high", s.pack(Operand::undef(1), s.binary(isUnsigned ? MulHighU : MulHighS, x, y))};
  if (isUnsigned && inst.is(MulWideS)) return {"product-of-positives", s.emit(MulWideU, Type::I64, {x, y})};
  return {};
}

Rewrite splitLogic(Simplifier& s, const Inst& inst) {
  const auto hasConstantHalf = [&](const Operand& x) {
    if (!x.isConstant()) return s.low(x).isConstant() || s.high(x).isConstant();
    // The scalar unit does all 64 bits at once with an inline constant.
    const bool isInline = signedValueOf(x) >= -16 && signedValueOf(x) <= 64;
    const bool clearsHigh = inst.is(And) && signedValueOf(x) > 0;
    return !s.looksUniform(inst.source(0)) || !isInline || clearsHigh;
  };
  if (!hasConstantHalf(inst.source(0)) && !hasConstantHalf(inst.source(1))) return {};
  return {"logic-on-each-half", onEachHalf(s, inst)};
}

Operand shiftByDwordOrMore(Simplifier& s, const Inst& inst, unsigned rest) {
  const Operand x = inst.source(0);
  if (inst.is(Shl)) return s.pack(Operand::c32(0), s.shl(s.low(x), rest));
  return inst.is(LShr) ? s.widen(s.lshr(s.high(x), rest)) : s.widen(s.ashr(s.high(x), rest), Extension::Sign);
}

/// By at most `most`, which is below 32.
Rewrite simplifyLeftShift(Simplifier& s, const Inst& inst, unsigned most, uint64_t wanted) {
  const Operand x = inst.source(0), amount = inst.source(1);
  if (!wantsHigh(wanted)) return {"shl-for-low", withAnyHigh(s, onLowHalves(s, inst))};
  if (s.known.of(x).unsignedBits() + most <= 32)
    return {"narrow-shl", s.widen(onLowHalves(s, inst, InstFlag::NoUnsignedWrap))};
  if (!amount.isConstant()) return {};
  // (x * y) << n  ->  x * (y << n), where that factor still fits a dword
  for (const Generic opcode : {MulWideU, MulWideS}) {
    const Inst* const product = s.matchWithConstant(x, opcode);
    if (const uint64_t factor = product ? product->source(1).bits << most : 0; product && factor >> 31 == 0)
      return {"shl-of-product", s.emit(opcode, Type::I64, {product->source(0), Operand::c32(uint32_t(factor))})};
  }
  const Inst* const inner = s.matchWithConstant(x, Shl);
  if (!inner || inner->source(1).bits >= 32) return {};
  return {"wide-shl-of-shl",
          s.binary(Shl, inner->source(0), s.add(amount, inner->source(1)), inst.flags & inner->flags)};
}

/// Likewise.
Rewrite simplifyRightShift(Simplifier& s, const Inst& inst, unsigned most, uint64_t wanted) {
  const Operand x = inst.source(0), amount = inst.source(1);
  const KnownBits bits = s.known.of(x);
  const Extension extension = signedIf(inst.is(AShr));
  if ((inst.is(AShr) ? bits.signedBits() : bits.unsignedBits()) <= 32)
    return {"narrow-shr", s.widen(onLowHalves(s, inst), extension)};
  if (!wantsHigh(wanted) && !wantsHigh(wanted << most))
    return {"shr-of-low", withAnyHigh(s, s.binary(LShr, s.low(x), amount))};
  // (x << 32) >> n  ->  x, extended, << (32 - n)
  if (amount.isConstant() && s.low(x).isConstant(0))
    return {"shr-of-high", s.shl(s.widen(s.high(x), extension), 32 - most)};
  if (wantsHigh(wanted) || s.looksUniform(x)) return {};
  return {"shr-as-funnel", withAnyHigh(s, s.emit(FunnelRight, Type::I32, {s.high(x), s.low(x), amount}))};
}

Rewrite simplifyShift(Simplifier& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0), amount = inst.source(1);
  if (amount.isConstant() && amount.bits >= 32)
    return {"shift-by-dword", shiftByDwordOrMore(s, inst, unsigned(amount.bits) - 32)};
  if (inst.is(AShr) && s.known.of(x).isNonNegative()) return {"wide-ashr-of-positive", s.binary(LShr, x, amount)};
  const unsigned most = s.known.of(amount).most() & 63;
  if (most >= 32) return {};
  return inst.is(Shl) ? simplifyLeftShift(s, inst, most, wanted) : simplifyRightShift(s, inst, most, wanted);
}

Rewrite simplifyMinMax(Simplifier& s, const Inst& inst) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  if (a.unsignedBits() <= 32 && b.unsignedBits() <= 32) {
    const Generic opcode = inst.is(SMin) || inst.is(UMin) ? UMin : UMax;
    return {"extreme-of-u32", s.widen(s.binary(opcode, s.low(inst.source(0)), s.low(inst.source(1))))};
  }
  if (a.signedBits() > 32 || b.signedBits() > 32) return {};
  return {"extreme-of-s32", s.widen(onLowHalves(s, inst), Extension::Sign)};
}

Rewrite simplifySelect(Simplifier& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(1), y = inst.source(2);
  const bool choosesLow = wantsLow(wanted) && !(s.low(x) == s.low(y));
  const bool choosesHigh = wantsHigh(wanted) && !(s.high(x) == s.high(y));
  if (choosesLow && choosesHigh) return {};
  const Operand lower = s.select(inst.source(0), s.low(x), s.low(y));
  return {"select-each-half", s.pack(lower, s.select(inst.source(0), s.high(x), s.high(y)))};
}
}  // namespace

Rewrite simplifyWide(Simplifier& s, const Inst& inst, uint64_t wanted) {
  const Generic opcode = inst.generic();
  if (hasTrait(opcode, GenericTrait::CarriesOnlyUp) && !wantsHigh(wanted))
    return {"only-low-wanted", withAnyHigh(s, onLowHalves(s, inst))};
  switch (opcode) {
    case Add:
    case Sub: return simplifySum(s, inst);
    case Mul: return simplifyMul(s, inst);
    case MulWideU:
    case MulWideS: return simplifyWideProduct(s, inst, wanted);
    case And:
    case Or:
    case Xor: return splitLogic(s, inst);
    case Shl:
    case LShr:
    case AShr: return simplifyShift(s, inst, wanted);
    case SMin:
    case SMax:
    case UMin:
    case UMax: return simplifyMinMax(s, inst);
    case Select: return simplifySelect(s, inst, wanted);
    case PopCount:
    case TrailingZeros:
      if (!s.high(inst.source(0)).isConstant(0)) return {};
      return {"count-in-low", s.emit(opcode, Type::I32, {s.low(inst.source(0))})};
    default: return {};
  }
}
}  // namespace swell
