// Rules for 32-bit integer operations.
#include "opt/simplify/rewriter.h"

namespace swell {
namespace {
using enum Generic;

Operand field(Rewriter& s, Generic opcode, Operand x, uint64_t first, uint64_t width) {
  return s.emit(opcode, Type::I32, {x, Operand::c32(uint32_t(first)), Operand::c32(uint32_t(width))});
}

Generic fieldReadBy(const Inst& rightShift) { return rightShift.is(AShr) ? ExtractS : ExtractU; }

Rewrite simplifyAdd(Rewriter& s, const Inst& inst) {
  const Operand a = inst.source(0), b = inst.source(1);
  if (b.isConstant()) {
    if (a.kind == Operand::Kind::Frame)
      return {"add-to-frame", Operand::ofFrame(a.id(), int32_t(uint32_t(a.addend()) + b.bits))};
    if (const Inst* const inner = s.matchWithConstant(a, Add); inner && s.hasOneUse(a))
      return {"add-of-add", addConstantsFirst(s, *inner, inst)};
  }
  // x + (0 - y)  ->  x - y
  for (const unsigned side : {0U, 1U}) {
    const Inst* const negation = s.matchInteger(inst.source(side), Sub);
    if (negation && negation->source(0).isConstant(0))
      return {"add-of-negation", s.sub(inst.source(1 - side), negation->source(1))};
  }
  return {};
}

Rewrite simplifyMul(Rewriter& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0), y = inst.source(1);
  // The low 24 bits of a product depend on no others.
  if (wanted >> 24 == 0) return {"mul-for-24-bits", s.binary(MulU24, x, y)};
  const KnownBits a = s.known.of(x), b = s.known.of(y);
  if (a.unsignedBits() <= 24 && b.unsignedBits() <= 24) return {"mul-of-u24", s.binary(MulU24, x, y, inst.flags)};
  if (a.signedBits() <= 24 && b.signedBits() <= 24) return {"mul-of-s24", s.binary(MulS24, x, y, inst.flags)};
  return {};
}

Rewrite simplifyMask(Rewriter& s, const Operand& x, uint64_t mask) {
  if (const Inst* const inner = s.matchWithConstant(x, And))
    return {"mask-of-mask", s.bitAnd(inner->source(0), mask & inner->source(1).bits)};
  if (const Inst* const pair = s.match(x, PackHalves); pair && mask >> 16 == 0)
    return {"mask-of-low-half", s.bitAnd(pair->source(0), mask)};
  if (const Inst* const inner = s.match(x, ExtractS); inner && mask == lowMask(unsigned(inner->source(2).bits)))
    return {"mask-of-signed-field", field(s, ExtractU, inner->source(0), inner->source(1).bits, inner->source(2).bits)};
  // (x >> n) & (2^w - 1)  ->  the field of x
  const Inst* const shift = s.matchWithConstant(x, LShr);
  const unsigned width = std::bit_width(mask);
  if (shift && mask == lowMask(width) && shift->source(1).bits + width <= 32)
    return {"mask-of-shift", field(s, ExtractU, shift->source(0), shift->source(1).bits, width)};
  return {};
}

Rewrite simplifyAnd(Rewriter& s, const Inst& inst, uint64_t wanted) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  if (!(wanted & a.most() & ~b.ones)) return {"and-keeps-first", inst.source(0)};
  if (!(wanted & b.most() & ~a.ones)) return {"and-keeps-second", inst.source(1)};
  if (!(wanted & a.most() & b.most())) return {"and-of-disjoint", Operand::c32(0)};
  return b.isConstant() ? simplifyMask(s, inst.source(0), b.ones) : Rewrite{};
}

Rewrite simplifyOrXor(Rewriter& s, const Inst& inst, uint64_t wanted) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  const uint64_t absorbedByFirst = inst.is(Or) ? a.ones : 0, absorbedBySecond = inst.is(Or) ? b.ones : 0;
  if (!(wanted & b.most() & ~absorbedByFirst)) return {"or-keeps-first", inst.source(0)};
  if (!(wanted & a.most() & ~absorbedBySecond)) return {"or-keeps-second", inst.source(1)};
  if (!(a.most() & b.most()) && !inst.has(InstFlag::Disjoint))
    return {"or-of-disjoint", s.binary(Or, inst.source(0), inst.source(1), InstFlag::Disjoint)};
  return {};
}

/// By 16 or more, so that only one half of the pair is left.
Rewrite shiftPair(Rewriter& s, const Inst& inst, const Inst& pair, uint64_t wanted) {
  const auto amount = unsigned(inst.source(1).bits), width = 32 - amount;
  if (inst.is(Shl)) return {"shift-low-half-up", s.shl(pair.source(0), amount)};
  if (!(wanted >> width)) return {"shift-high-half-down", s.lshr(pair.source(1), amount - 16)};
  return {"field-from-high-half", field(s, fieldReadBy(inst), pair.source(1), amount - 16, width)};
}

/// Both by constants.
Rewrite shiftTwice(Rewriter& s, const Inst& inst, const Inst& inner, uint64_t wanted) {
  const Operand x = inner.source(0);
  const auto before = unsigned(inner.source(1).bits), amount = unsigned(inst.source(1).bits);
  if (inner.opcode == inst.opcode) {
    if (before + amount < 32)
      return {"shift-of-shift", s.binary(inst.generic(), x, Operand::c32(before + amount), inst.flags & inner.flags)};
    return {"shift-all-out", inst.is(AShr) ? s.ashr(x, 31) : Operand::c32(0)};
  }
  if (inst.is(Shl) && before == amount) {
    const bool losesBits = wanted & lowMask(amount) && !inner.has(InstFlag::Exact);
    if (losesBits) return {"shift-down-and-up", s.bitAnd(x, ~lowMask(amount))};
    return {"shift-back", x};
  }
  if (inner.is(Shl) && before <= amount)
    return {"shift-up-and-down", field(s, fieldReadBy(inst), x, amount - before, 32 - amount)};
  if (inst.is(LShr) && inner.is(AShr) && amount == 31) return {"sign-of-shift", s.lshr(x, 31)};
  return {};
}

Rewrite simplifyShift(Rewriter& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0), amount = inst.source(1);
  if (inst.is(AShr) && s.known.of(x).isNonNegative()) return {"ashr-of-positive", s.binary(LShr, x, amount)};
  const Inst* const inner = s.function.definitionOf(x);
  if (!amount.isConstant() || !inner || !inner->isGeneric() || inner->type != Type::I32) return {};
  const bool masks = inner->is(And) && inner->source(1).isConstant();
  if (inst.is(Shl) && masks && uint32_t(~inner->source(1).bits << amount.bits % 32) == 0)
    return {"shift-out-masked-bits", s.shl(inner->source(0), amount.bits % 32)};
  if (inner->is(PackHalves) && amount.bits >= 16) return shiftPair(s, inst, *inner, wanted);
  return isShift(inner->generic()) && inner->source(1).isConstant() ? shiftTwice(s, inst, *inner, wanted) : Rewrite{};
}

Rewrite simplifyField(Rewriter& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0);
  const auto first = unsigned(inst.source(1).bits), width = unsigned(inst.source(2).bits), end = first + width;
  const bool isSigned = inst.is(ExtractS);
  const KnownBits bits = s.known.of(x);
  if (isSigned && end >= bits.signedBits()) return {"signed-field-at-top", s.ashr(x, first)};
  if (!isSigned && end >= bits.unsignedBits()) return {"field-at-top", s.lshr(x, first)};
  if (!(wanted >> width)) return {"field-unextended", s.lshr(x, first)};
  if (isSigned && bits.zeros >> (end - 1) & 1) return {"positive-field", field(s, ExtractU, x, first, width)};
  if (!isSigned && first == 0) return {"field-at-bottom", s.bitAnd(x, lowMask(width))};
  for (const Generic opcode : {LShr, AShr})
    if (const Inst* const shift = s.matchWithConstant(x, opcode); shift && shift->source(1).bits + end <= 32)
      return {"field-of-shift", field(s, inst.generic(), shift->source(0), shift->source(1).bits + first, width)};
  if (const Inst* const pair = s.match(x, PackHalves); pair && (first >= 16 || end <= 16))
    return {"field-of-half", field(s, inst.generic(), pair->source(first / 16), first % 16, width)};
  return {};
}

Rewrite simplifyMinMax(Rewriter& s, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  const KnownBits a = s.known.of(x), b = s.known.of(y);
  const bool isSigned = inst.is(SMin) || inst.is(SMax), isMin = inst.is(SMin) || inst.is(UMin);
  if (isSigned && !(a.isNonNegative() && b.isNonNegative())) return {};
  if (a.most() <= b.least()) return {"first-is-less", isMin ? x : y};
  if (b.most() <= a.least()) return {"second-is-less", isMin ? y : x};
  return {};
}

Rewrite simplifyPackHalves(Rewriter& s, const Inst& inst, uint64_t wanted) {
  if (!(wanted >> 16)) return {"pair-for-low-half", inst.source(0)};
  const Inst *const lower = s.match(inst.source(0), PackHalves), *const upper = s.match(inst.source(1), PackHalves);
  if (!lower && !upper) return {};
  return {"pair-of-pairs",
          s.rebuild(inst, {(lower ? *lower : inst).source(0), upper ? upper->source(0) : inst.source(1)})};
}

/// c ? k : x >> 16  ->  (c ? k << 16 : x) >> 16, since what reads a half can mostly take the upper one for nothing
Rewrite selectUpperHalf(Rewriter& s, const Inst& inst) {
  for (const unsigned side : {1U, 2U}) {
    const Inst* const shift = s.matchWithConstant(inst.source(side), LShr);
    const Operand other = inst.source(3 - side);
    if (!shift || shift->source(1).bits != 16 || !other.isConstant() || !s.hasOneUse(inst.source(side))) continue;
    const Operand x = shift->source(0), raised = Operand::c32(uint32_t(other.bits << 16));
    return {"select-of-upper-half",
            s.lshr(s.select(inst.source(0), side == 1 ? x : raised, side == 1 ? raised : x), 16)};
  }
  return {};
}

/// c ? (c ? x : y) : z  ->  c ? x : z
Rewrite simplifySelect(Rewriter& s, const Inst& inst, uint64_t wanted) {
  if (const Rewrite upper = wanted >> 16 ? Rewrite{} : selectUpperHalf(s, inst)) return upper;
  const auto armOf = [&](unsigned side) {
    const Inst* const inner = s.match(inst.source(side), Select);
    return inner && inner->source(0) == inst.source(0) ? inner->source(side) : inst.source(side);
  };
  const Operand ifTrue = armOf(1), ifFalse = armOf(2);
  if (ifTrue == inst.source(1) && ifFalse == inst.source(2)) return {};
  return {"select-of-select", s.select(inst.source(0), ifTrue, ifFalse)};
}

Rewrite simplifyFunnel(Rewriter& s, const Inst& inst, uint64_t wanted) {
  if (!inst.source(2).isConstant()) return {};
  const unsigned amount = inst.source(2).bits % 32;
  const bool needsHigh = !inst.source(0).isConstant(0) && wanted << amount >> 32;
  return needsHigh ? Rewrite{} : Rewrite{"funnel-of-low", s.lshr(inst.source(1), amount)};
}

/// `first`, or failing that the constant that the wanted bits are known to be.
Rewrite orKnownConstant(Rewrite first, Rewriter& s, const Inst& inst, uint64_t wanted) {
  if (first) return first;
  const KnownBits bits = s.known.of(inst.result());
  return wanted & ~(bits.zeros | bits.ones) ? Rewrite{} : Rewrite{"known-constant", Operand::c32(uint32_t(bits.ones))};
}
}  // namespace

Operand addConstantsFirst(Rewriter& s, const Inst& inner, const Inst& outer) {
  const Operand c = inner.source(1), d = outer.source(1), sum = constantLike(c, c.bits + d.bits);
  uint32_t flags = inner.flags & outer.flags;
  if (__int128{signedValueOf(c)} + signedValueOf(d) != signedValueOf(sum)) flags &= ~InstFlag::NoSignedWrap;
  return s.add(inner.source(0), sum, flags);
}

Rewrite simplifyDword(Rewriter& s, const Inst& inst, uint64_t wanted) {
  switch (inst.generic()) {
    case Add: return simplifyAdd(s, inst);
    case Mul: return simplifyMul(s, inst, wanted);
    case Select: return simplifySelect(s, inst, wanted);
    case PackHalves: return simplifyPackHalves(s, inst, wanted);
    case Abs:
      return s.known.of(inst.source(0)).isNonNegative() ? Rewrite{"abs-of-positive", inst.source(0)} : Rewrite{};
    case SMin:
    case SMax:
    case UMin:
    case UMax: return simplifyMinMax(s, inst);
    case FunnelRight: return simplifyFunnel(s, inst, wanted);
    case Or:
    case Xor: return simplifyOrXor(s, inst, wanted);
    case And: return orKnownConstant(simplifyAnd(s, inst, wanted), s, inst, wanted);
    case Shl: return simplifyShift(s, inst, wanted);
    case LShr:
    case AShr: return orKnownConstant(simplifyShift(s, inst, wanted), s, inst, wanted);
    case ExtractU:
    case ExtractS: return orKnownConstant(simplifyField(s, inst, wanted), s, inst, wanted);
    case MulHighU: return orKnownConstant({}, s, inst, wanted);
    default: return {};
  }
}
}  // namespace swell
