// Rules that turn 64-bit integer operations into 32-bit ones.
#include "opt/simplify/simplifier.h"

namespace swell {
namespace {
using enum Generic;

Operand onLowHalves(Simplifier& s, const Inst& inst, uint32_t flags = 0) {
  return s.binary(inst.generic(), s.low(inst.source(0)), s.low(inst.source(1)), flags);
}

Operand onEachHalf(Simplifier& s, const Inst& inst) {
  const Operand lower = onLowHalves(s, inst, inst.flags);
  return s.pack(lower, s.binary(inst.generic(), s.high(inst.source(0)), s.high(inst.source(1)), inst.flags));
}

Operand withAnyHigh(Simplifier& s, Operand lower) { return s.pack(lower, Operand::undef(1)); }

Operand simplifyAdd(Simplifier& s, Inst& inst) {
  const Operand x = inst.source(0), y = inst.source(1);
  if (const Inst* const inner = y.isConstant() && inst.is(Add) ? s.matchWithConstant(x, Add) : nullptr)
    return s.add(inner->source(0), int64_t(inner->source(1).bits + y.bits), inst.flags & inner->flags);
  // Most such sums are addresses, of which nothing is known.
  const KnownBits a = s.known.of(x);
  if (a.unsignedBits() > 32) return s.low(y).isConstant(0) ? onEachHalf(s, inst) : Operand::off();
  const KnownBits b = s.known.of(y);
  const bool staysNarrow =
      inst.is(Add) ? b.unsignedBits() <= 32 && (a.most() + b.most()) >> 32 == 0 : a.least() >= b.most();
  return staysNarrow ? s.widen(onLowHalves(s, inst, InstFlag::NoUnsignedWrap)) : Operand::off();
}

Operand simplifyMul(Simplifier& s, const Inst& inst) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  const bool isUnsigned = a.unsignedBits() <= 32 && b.unsignedBits() <= 32;
  if (!isUnsigned && (a.signedBits() > 32 || b.signedBits() > 32)) return {};
  return s.emit(isUnsigned ? MulWideU : MulWideS, Type::I64, {s.low(inst.source(0)), s.low(inst.source(1))});
}

Operand simplifyWideProduct(Simplifier& s, Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0), y = inst.source(1);
  if (!(wanted >> 32)) return withAnyHigh(s, s.mul(x, y));
  const KnownBits a = s.known.of(x), b = s.known.of(y);
  if (a.isNonNegative() && b.isNonNegative()) inst.opcode = MulWideU;
  if (inst.is(MulWideU) && a.most() * b.most() >> 32 == 0) return s.widen(s.mul(x, y, InstFlag::NoUnsignedWrap));
  return uint32_t(wanted) ? Operand::off()
                          : s.pack(Operand::undef(1), s.binary(inst.is(MulWideU) ? MulHighU : MulHighS, x, y));
}

Operand splitLogic(Simplifier& s, const Inst& inst) {
  const auto hasConstantHalf = [&](const Operand& x) {
    if (!x.isConstant()) return s.low(x).isConstant() || s.high(x).isConstant();
    // The scalar unit does all 64 bits at once with an inline constant.
    return !s.looksUniform(inst.source(0)) || signedValueOf(x) < -16 || signedValueOf(x) > 64 ||
           (inst.is(And) && signedValueOf(x) > 0);
  };
  return hasConstantHalf(inst.source(0)) || hasConstantHalf(inst.source(1)) ? onEachHalf(s, inst) : Operand::off();
}

Operand shiftByDwordOrMore(Simplifier& s, const Inst& inst, unsigned rest) {
  const Operand x = inst.source(0);
  if (inst.is(Shl)) return s.pack(Operand::c32(0), s.shl(s.low(x), rest));
  return inst.is(LShr) ? s.widen(s.lshr(s.high(x), rest)) : s.widen(s.ashr(s.high(x), rest), Extension::Sign);
}

Operand simplifyShift(Simplifier& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(0), amount = inst.source(1);
  if (amount.isConstant() && amount.bits >= 32) return shiftByDwordOrMore(s, inst, unsigned(amount.bits) - 32);
  const KnownBits bits = s.known.of(x);
  if (inst.is(AShr) && bits.isNonNegative()) return s.binary(LShr, x, amount);
  const uint64_t most = s.known.of(amount).most() & 63;
  if (most >= 32) return {};
  if (inst.is(Shl)) {
    if (!(wanted >> 32)) return withAnyHigh(s, onLowHalves(s, inst));
    if (bits.unsignedBits() + most <= 32) return s.widen(onLowHalves(s, inst, InstFlag::NoUnsignedWrap));
    // (x * y) << n  ->  x * (y << n), where that factor still fits a dword
    const Inst* const product = s.function.definitionOf(x);
    if (product && (product->is(MulWideU) || product->is(MulWideS)) && amount.isConstant() &&
        product->source(1).isConstant() && product->source(1).bits << most >> 31 == 0)
      return s.emit(product->generic(), Type::I64,
                    {product->source(0), Operand::c32(uint32_t(product->source(1).bits << most))});
    const Inst* const inner = amount.isConstant() ? s.matchWithConstant(x, Shl) : nullptr;
    return inner ? s.binary(Shl, inner->source(0), s.add(amount, inner->source(1)), inst.flags & inner->flags)
                 : Operand::off();
  }
  if (inst.is(LShr) && bits.unsignedBits() <= 32) return s.widen(onLowHalves(s, inst));
  if (inst.is(AShr) && bits.signedBits() <= 32) return s.widen(onLowHalves(s, inst), Extension::Sign);
  if (!(wanted << most >> 32) && !(wanted >> 32)) return withAnyHigh(s, s.binary(LShr, s.low(x), amount));
  // (x << 32) >> n  ->  x, extended, << (32 - n)
  if (amount.isConstant() && s.low(x).isConstant(0))
    return s.shl(s.widen(s.high(x), signedIf(inst.is(AShr))), 32 - unsigned(most));
  if (wanted >> 32 || s.looksUniform(x)) return {};
  return withAnyHigh(s, s.emit(FunnelRight, Type::I32, {s.high(x), s.low(x), amount}));
}

Operand simplifyMinMax(Simplifier& s, const Inst& inst) {
  const KnownBits a = s.known.of(inst.source(0)), b = s.known.of(inst.source(1));
  if (a.unsignedBits() <= 32 && b.unsignedBits() <= 32)
    return s.widen(
        s.binary(inst.is(SMin) || inst.is(UMin) ? UMin : UMax, s.low(inst.source(0)), s.low(inst.source(1))));
  return a.signedBits() <= 32 && b.signedBits() <= 32 ? s.widen(onLowHalves(s, inst), Extension::Sign) : Operand::off();
}

Operand simplifySelect(Simplifier& s, const Inst& inst, uint64_t wanted) {
  const Operand x = inst.source(1), y = inst.source(2);
  if (wanted >> 32 && uint32_t(wanted) && !(s.high(x) == s.high(y)) && !(s.low(x) == s.low(y))) return {};
  const Operand lower = s.select(inst.source(0), s.low(x), s.low(y));
  return s.pack(lower, s.select(inst.source(0), s.high(x), s.high(y)));
}
}  // namespace

Operand signExtendedDword(const Simplifier& s, const Operand& wide) {
  const Operand lower = resolve(s.function, wide.low());
  const Inst* const sign = s.matchWithConstant(resolve(s.function, wide.high()), AShr);
  return sign && sign->source(1).bits == 31 && sign->source(0) == lower ? lower : Operand::off();
}

Operand simplifyWide(Simplifier& s, Inst& inst, uint64_t wanted) {
  const Generic opcode = inst.generic();
  if (hasTrait(opcode, GenericTrait::CarriesOnlyUp) && !(wanted >> 32)) return withAnyHigh(s, onLowHalves(s, inst));
  switch (opcode) {
    case Add:
    case Sub: return simplifyAdd(s, inst);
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
      return s.high(inst.source(0)).isConstant(0) ? s.emit(opcode, Type::I32, {s.low(inst.source(0))}) : Operand::off();
    default: return {};
  }
}
}  // namespace swell
