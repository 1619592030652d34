// Rules for masks, shifts and fields.
#include "opt/propagate/propagator.h"

namespace swell {
namespace {
using enum Generic;

/// Some bits of a dword, moved to the bottom, with zeros above them.
struct Field {
  Operand whole;
  uint64_t first = 0, width = 32;
};

Field fieldIn(Rewriter& r, const Operand& x) {
  if (const Inst* const field = r.match(x, ExtractU))
    return {field->source(0), field->source(1).bits, field->source(2).bits};
  if (const Inst* const shift = r.matchWithConstant(x, LShr))
    return {shift->source(0), shift->source(1).bits, 32 - shift->source(1).bits};
  const Inst* const mask = r.matchWithConstant(x, And);
  if (mask && std::has_single_bit(mask->source(1).bits + 1))
    return {mask->source(0), 0, uint64_t(std::bit_width(mask->source(1).bits))};
  return {x};
}

/// OpenCL's `?:` on vectors works with masks of all ones or none.
Rewrite maskByChoice(Rewriter& r, const Inst& inst) {
  for (const unsigned side : {0U, 1U}) {
    const Inst* const choice = r.match(inst.source(side), Select);
    const auto isMask = [](const Operand& x) { return x.isConstant(0) || isAllOnes(x); };
    if (!choice || !isMask(choice->source(1)) || !isMask(choice->source(2))) continue;
    const Operand ifTrue = r.bitAnd(inst.source(1 - side), choice->source(1));
    return {"mask-by-choice", r.select(choice->source(0), ifTrue, r.bitAnd(inst.source(1 - side), choice->source(2)))};
  }
  return {};
}

Rewrite propagateAnd(Rewriter& r, const Inst& inst) {
  if (!inst.source(1).isConstant()) return maskByChoice(r, inst);
  // (a | b) & m  ->  a & m, if b has no bit of m
  if (const Inst* const both = r.matchInteger(inst.source(0), Or))
    for (const unsigned side : {0U, 1U})
      if (!(r.known.of(both->source(side)).most() & inst.source(1).bits))
        return {"mask-of-one-side", r.bitAnd(both->source(1 - side), inst.source(1))};
  return {};
}

/// (c ? a ^ b : 0) ^ b  ->  c ? a : b
Rewrite propagateXor(Rewriter& r, const Inst& inst) {
  for (const unsigned side : {0U, 1U}) {
    const Operand other = inst.source(1 - side);
    if (const Inst* const inner = r.matchInteger(inst.source(side), Xor))
      for (const unsigned at : {0U, 1U})
        if (inner->source(at) == other) return {"xor-back", inner->source(1 - at)};
    const Inst* const choice = r.match(inst.source(side), Select);
    if (!choice || choice->source(1).isConstant(0) == choice->source(2).isConstant(0)) continue;
    const Operand masked = choice->source(choice->source(1).isConstant(0) ? 2 : 1);
    const Inst* const difference = r.matchInteger(masked, Xor);
    if (!(masked == other) && !(difference && (difference->source(0) == other || difference->source(1) == other)))
      continue;
    const Operand ifTrue = r.bitXor(choice->source(1), other);
    return {"xor-of-choice", r.select(choice->source(0), ifTrue, r.bitXor(choice->source(2), other))};
  }
  return {};
}

/// A copy byte by byte takes a dword apart and puts it together again.
Rewrite joinFields(Rewriter& r, const Operand& lowerPart, const Operand& upperPart) {
  const Inst* const shift = r.matchWithConstant(upperPart, Shl);
  if (!shift) return {};
  const Field lower = fieldIn(r, lowerPart), upper = fieldIn(r, shift->source(0));
  if (!(lower.whole == upper.whole) || shift->source(1).bits != lower.width || upper.first != lower.first + lower.width)
    return {};
  const uint64_t width = lower.width + upper.width;
  if (width == 32) return {};
  return {"join-fields", r.emit(ExtractU, Type::I32,
                                {lower.whole, Operand::c32(uint32_t(lower.first)), Operand::c32(uint32_t(width))})};
}

Rewrite propagateOr(Rewriter& r, const Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  // (a & m) | (a & n)  ->  a & (m | n)
  const Inst *const oneMask = r.matchWithConstant(x, And), *const otherMask = r.matchWithConstant(y, And);
  if (oneMask && otherMask && oneMask->source(0) == otherMask->source(0))
    return {"join-masks", r.bitAnd(oneMask->source(0), oneMask->source(1).bits | otherMask->source(1).bits)};
  // (c ? a : 0) | (c ? 0 : b)  ->  c ? a : b
  const Inst *const one = r.match(x, Select), *const other = r.match(y, Select);
  if (one && other && one->source(0) == other->source(0))
    for (const unsigned side : {1U, 2U})
      if (one->source(side).isConstant(0) && other->source(3 - side).isConstant(0))
        return {"join-choices",
                r.select(one->source(0), (side == 1 ? other : one)->source(1), (side == 1 ? one : other)->source(2))};
  if (inst.type != Type::I32) return {};
  if (const Rewrite rewrite = joinFields(r, x, y)) return rewrite;
  return joinFields(r, y, x);
}

/// (x + c) >> n  ->  (x >> n) + (c >> n), if the low bits carry nothing. Indices that are padded against conflicts of
/// LDS banks then differ by constants.
Rewrite shiftSum(Rewriter& r, const Inst& inst) {
  const Inst* const sum = inst.source(1).isConstant() ? r.matchWithConstant(inst.source(0), Add) : nullptr;
  if (!sum || inst.type != Type::I32) return {};
  const auto amount = unsigned(inst.source(1).bits);
  const uint64_t constant = sum->source(1).bits, below = lowMask(amount);
  const KnownBits x = r.known.of(sum->source(0));
  if ((x.most() + constant) >> 32 || (x.most() & below) + (constant & below) > below) return {};
  return {"shift-of-sum", r.add(r.lshr(sum->source(0), amount), int64_t(constant >> amount), InstFlag::NoUnsignedWrap)};
}

/// Legalisation would do the same, but the other rules know shifts and masks better.
Rewrite divideByPowerOfTwo(Rewriter& r, const Inst& inst) {
  const Operand x = inst.source(0), k = inst.source(1);
  if (!k.isConstant() || !std::has_single_bit(k.bits)) return {};
  const bool isSigned = inst.is(SDiv) || inst.is(SRem);
  if (isSigned && k.bits != 1 && !r.known.of(x).isNonNegative()) return {};
  if (inst.is(URem) || inst.is(SRem)) return {"remainder-as-mask", r.bitAnd(x, k.bits - 1)};
  return {"quotient-as-shift", r.lshr(x, unsigned(std::countr_zero(k.bits)))};
}
}  // namespace

Rewrite propagateBits(Rewriter& r, const Inst& inst) {
  if (familyOf(inst) == GenericFamily::IntegerDivision) return divideByPowerOfTwo(r, inst);
  switch (inst.generic()) {
    case And: return propagateAnd(r, inst);
    case Or: return propagateOr(r, inst);
    case Xor: return propagateXor(r, inst);
    case LShr: return shiftSum(r, inst);
    default: return {};
  }
}
}  // namespace swell
