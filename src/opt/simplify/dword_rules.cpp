// Rules for 32-bit integer operations.
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
using enum Generic;
constexpr uint64_t kDword = 0xffffffff;

Operand field(Simplifier& s, Generic opcode, Operand x, uint64_t first, uint64_t width) {
  return s.emit(opcode, Type::I32, {x, Operand::c32(uint32_t(first)), Operand::c32(uint32_t(width))});
}

Operand simplifyAdd(Simplifier& s, Inst& inst) {
  const Operand a = inst.source(0), b = inst.source(1);
  if (b.isConstant()) {
    if (a.kind == Operand::Kind::Frame) return Operand::ofFrame(a.id(), int32_t(uint32_t(a.addend()) + b.bits));
    // (x + c) + d  ->  x + (c + d)
    const Inst* const inner = s.matchWithConstant(a, Add);
    if (inner && s.hasOneUse(a))
      return s.add(inner->source(0), int64_t(inner->source(1).bits + b.bits),
                   inst.flags & inner->flags & InstFlag::NoUnsignedWrap);
  }
  // x + (0 - y)  ->  x - y
  for (const unsigned side : {0U, 1U})
    if (const Inst* const negation = s.matchInteger(inst.source(side), Sub);
        negation && negation->source(0).isConstant(0))
      return s.sub(inst.source(1 - side), negation->source(1));
  return {};
}

Operand simplifyMul(Simplifier& s, Inst& inst, uint64_t wanted) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  // The low 24 bits of a product depend on no others.
  if (wanted >> 24 == 0 || (a.unsignedBits() <= 24 && b.unsignedBits() <= 24)) {
    inst.opcode = MulU24;
  } else if (a.signedBits() <= 24 && b.signedBits() <= 24) {
    inst.opcode = MulS24;
  }
  return {};
}

Operand simplifyAnd(Simplifier& s, Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0);
  const KnownBits a = s.known.of(x), b = s.known.of(inst.source(1));
  if (!(wanted & a.most() & ~b.ones)) return x;
  if (!(wanted & b.most() & ~a.ones)) return inst.source(1);
  if (!(wanted & a.most() & b.most())) return Operand::c32(0);
  if (!b.isConstant()) return {};
  const uint64_t mask = b.ones;
  if (const Inst* const inner = s.matchWithConstant(x, And))
    return s.bitAnd(inner->source(0), mask & inner->source(1).bits);
  if (const Inst* const pair = s.match(x, PackHalves); pair && mask >> 16 == 0) return s.bitAnd(pair->source(0), mask);
  if (const Inst* const inner = s.match(x, ExtractS); inner && mask == lowMask(unsigned(inner->source(2).bits)))
    return field(s, ExtractU, inner->source(0), inner->source(1).bits, inner->source(2).bits);
  // (x >> n) & (2^w - 1)  ->  the field of x
  const Inst* const shift = s.matchWithConstant(x, LShr);
  if (shift && std::has_single_bit(mask + 1))
    return field(s, ExtractU, shift->source(0), shift->source(1).bits, std::bit_width(mask));
  return {};
}

Operand simplifyOrXor(Simplifier& s, Inst& inst, uint64_t wanted) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  const bool isOr = inst.is(Or);
  if (!(wanted & b.most() & ~(isOr ? a.ones : 0))) return inst.source(0);
  if (!(wanted & a.most() & ~(isOr ? b.ones : 0))) return inst.source(1);
  if (!(a.most() & b.most())) {
    inst.opcode = Or;
    inst.flags |= InstFlag::Disjoint;
  }
  return {};
}

Operand simplifyShift(Simplifier& s, Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0);
  if (inst.is(AShr) && s.known.of(x).isNonNegative()) return s.binary(LShr, x, inst.source(1));
  if (!inst.source(1).isConstant()) return {};
  const auto amount = unsigned(inst.source(1).bits);
  const Inst* const inner = s.function.definitionOf(x);
  if (!inner || inner->type != Type::I32 || inner->sourceCount < 2) return {};
  if (inner->is(PackHalves) && amount >= 16) {
    if (inst.is(Shl)) return s.shl(inner->source(0), amount);
    const unsigned width = 32 - amount;
    if (!(wanted >> width)) return s.lshr(inner->source(1), amount - 16);
    return field(s, inst.is(AShr) ? ExtractS : ExtractU, inner->source(1), amount - 16, width);
  }
  if (!inner->source(1).isConstant() || !inner->isGeneric() || !isShift(inner->generic())) return {};
  const Operand origin = inner->source(0);
  const auto before = unsigned(inner->source(1).bits);
  if (inner->opcode == inst.opcode) {
    if (before + amount < 32)
      return s.binary(inst.generic(), origin, Operand::c32(before + amount), inst.flags & inner->flags);
    return inst.is(AShr) ? s.ashr(origin, 31) : Operand::c32(0);
  }
  if (inst.is(Shl) && before == amount)
    return wanted & lowMask(amount) && !inner->has(InstFlag::Exact) ? s.bitAnd(origin, ~lowMask(amount)) : origin;
  if (inner->is(Shl) && before <= amount)
    return field(s, inst.is(AShr) ? ExtractS : ExtractU, origin, amount - before, 32 - amount);
  if (inst.is(LShr) && inner->is(AShr) && amount == 31) return s.lshr(origin, 31);
  return {};
}

Operand simplifyField(Simplifier& s, Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0);
  const auto first = unsigned(inst.source(1).bits), width = unsigned(inst.source(2).bits);
  const bool isSigned = inst.is(ExtractS);
  const KnownBits bits = s.known.of(x);
  if (first + width >= (isSigned ? bits.signedBits() : bits.unsignedBits()))
    return isSigned ? s.ashr(x, first) : s.lshr(x, first);
  if (!(wanted >> width)) return s.lshr(x, first);
  if (isSigned && bits.zeros >> (first + width - 1) & 1) return field(s, ExtractU, x, first, width);
  if (!isSigned && first == 0) return s.bitAnd(x, lowMask(width));
  Inst* const inner = s.function.definitionOf(x);
  if (!inner) return {};
  if (inner->is(Load) && first == 0 &&
      width == (inner->type == Type::I8    ? 8
                : inner->type == Type::I16 ? 16
                                           : 0) &&
      s.hasOneUse(x) && !inner->memory.isInvariant) {
    inner->setVariant(Extension::Sign);
    s.known.forget(x);
    return x;
  }
  if (inner->type != Type::I32) return {};
  if ((inner->is(LShr) || inner->is(AShr)) && inner->source(1).isConstant() &&
      inner->source(1).bits + first + width <= 32)
    return field(s, inst.generic(), inner->source(0), inner->source(1).bits + first, width);
  if (inner->is(PackHalves) && (first >= 16 || first + width <= 16))
    return field(s, inst.generic(), inner->source(first >= 16), first % 16, width);
  return {};
}

Operand simplifyMinMax(Simplifier& s, const Inst& inst) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  const bool isSigned = inst.is(SMin) || inst.is(SMax), isMin = inst.is(SMin) || inst.is(UMin);
  if (isSigned && !(a.isNonNegative() && b.isNonNegative())) return {};
  if (a.most() <= b.least()) return inst.source(!isMin);
  return b.most() <= a.least() ? inst.source(isMin) : Operand::off();
}

/// A half of a pair is read from where the pair took it.
Operand simplifyPackHalves(Simplifier& s, Inst& inst, uint64_t wanted) {
  if (!(wanted >> 16)) return inst.source(0);
  for (Operand& half : inst.sources())
    if (const Inst* const pair = s.match(half, PackHalves)) half = pair->source(0);
  return {};
}

Operand simplifySelect(Simplifier& s, Inst& inst) {
  // c ? (c ? x : y) : z  ->  c ? x : z
  for (const unsigned side : {1U, 2U})
    if (const Inst* const inner = s.match(inst.source(side), Select); inner && inner->source(0) == inst.source(0))
      inst.source(side) = inner->source(side);
  return {};
}
}  // namespace

Operand simplifyDword(Simplifier& s, Inst& inst, uint64_t wanted) {
  Operand simpler;
  switch (inst.generic()) {
    case Add: return simplifyAdd(s, inst);
    case Mul: return simplifyMul(s, inst, wanted);
    case Select: return simplifySelect(s, inst);
    case PackHalves: return simplifyPackHalves(s, inst, wanted);
    case Abs: return s.known.of(inst.source(0)).isNonNegative() ? inst.source(0) : Operand::off();
    case SMin:
    case SMax:
    case UMin:
    case UMax: return simplifyMinMax(s, inst);
    case FunnelRight:
      if (!inst.source(2).isConstant()) return {};
      if (inst.source(0).isConstant(0) || !(wanted << inst.source(2).bits % 32 >> 32))
        return s.lshr(inst.source(1), inst.source(2).bits % 32);
      return {};
    case Or:
    case Xor: return simplifyOrXor(s, inst, wanted);
    case And: simpler = simplifyAnd(s, inst, wanted); break;
    case Shl: return simplifyShift(s, inst, wanted);
    case LShr:
    case AShr: simpler = simplifyShift(s, inst, wanted); break;
    case ExtractU:
    case ExtractS: simpler = simplifyField(s, inst, wanted); break;
    case MulHighU: break;
    default: return {};
  }
  if (!simpler.isOff()) return simpler;
  const KnownBits bits = s.known.of(inst.result());
  return ~(bits.zeros | bits.ones) & wanted & kDword ? Operand::off() : Operand::c32(uint32_t(bits.ones));
}
}  // namespace swell
