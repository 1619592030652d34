// Constant folding, and the identities that hold whatever is known of the sources.
#include <algorithm>
#include <cmath>
#include <optional>

#include "ir/generic_builder.h"
#include "ir/generic_constants.h"
#include "ir/poison.h"

namespace swell {
namespace {
using enum Generic;

uint64_t signBitsOf(Type type) {
  switch (type) {
    case Type::F16: return 0x8000;
    case Type::V2F16: return 0x80008000;
    case Type::F32: return 0x80000000;
    case Type::V2F32: return 0x8000000080000000;
    default: return uint64_t{1} << 63;
  }
}

Operand evaluateFloat(const Inst& inst) {
  const Type type = inst.type, from = familyOf(inst) == GenericFamily::Conversion ? sourceTypeOf(inst) : type;
  const Operand& a = inst.source(0);
  switch (inst.generic()) {
    case FNeg: return constantLike(a, a.bits ^ signBitsOf(type));
    case FAbs: return constantLike(a, a.bits & ~signBitsOf(type));
    case SIntToFloat:
    case UIntToFloat:
      if (from != Type::I32 || !isScalarFloat(type)) return {};
      return floatConstant(type, inst.is(SIntToFloat) ? double(signedValueOf(a)) : double(a.bits));
    case FConvert: {
      if (!isScalarFloat(type) || !isScalarFloat(from)) return {};
      const double value = floatValueOf(from, a.bits);
      return isOrdinary(from, value) && isOrdinary(type, value) ? floatConstant(type, value) : Operand::off();
    }
    case FCanonicalize: return isScalarFloat(type) && isOrdinary(type, floatValueOf(type, a.bits)) ? a : Operand::off();
    default: return {};
  }
}

Rewrite foldProduct(GenericBuilder& b, const Inst& inst) {
  const Operand x = inst.source(0), k = inst.source(1);
  if (k.bits <= 1) return {"times-zero-or-one", k.bits ? x : k};
  if (isAllOnes(k)) return {"times-minus-one", b.negate(x)};
  if (!std::has_single_bit(k.bits)) return {};
  const uint32_t flags = signedValueOf(k) < 0 ? 0 : inst.flags;
  return {"times-power-of-two", b.binary(Shl, x, Operand::c32(std::countr_zero(k.bits)), flags)};
}

/// `inst` gives x with the constant `neutral`, and `absorbing` with that.
Rewrite foldExtremeConstant(const Inst& inst, uint64_t neutral, uint64_t absorbing) {
  const Operand k = inst.source(1);
  const uint64_t mask = lowMask(k.dwords ? 32U * k.dwords : 1);
  if (k.bits == (neutral & mask)) return {"neutral-constant", inst.source(0)};
  return k.bits == (absorbing & mask) ? Rewrite{"absorbing-constant", k} : Rewrite{};
}

Rewrite foldWithConstant(GenericBuilder& b, Inst& inst) {
  constexpr uint64_t kOnes = ~uint64_t{0};
  const Operand x = inst.source(0);
  Operand& k = inst.source(1);
  switch (inst.generic()) {
    case Sub: {
      // The most negative number is its own negation, and overflows the other way.
      const bool keepsPromise = k.bits != uint64_t{1} << (32 * x.dwords - 1);
      const uint32_t flags = keepsPromise ? inst.flags & InstFlag::NoSignedWrap : 0;
      return {"minus-constant", b.add(x, constantLike(k, -k.bits), flags)};
    }
    case Mul:
    case MulU24:
    case MulS24: return foldProduct(b, inst);
    case MulWideU:
    case MulWideS:
      if (k.bits > 1) return {};
      return {"wide-times-zero-or-one", k.bits ? b.widen(x, signedIf(inst.is(MulWideS))) : Operand::c64(0)};
    case MulHighU: return k.bits <= 1 ? Rewrite{"high-times-zero-or-one", Operand::c32(0)} : Rewrite{};
    case And:
    case UMin: return foldExtremeConstant(inst, kOnes, 0);
    case Or:
    case UMax: return foldExtremeConstant(inst, 0, kOnes);
    case Xor:
      if (const Inst* const inner = b.matchWithConstant(x, Xor))
        return {"xor-of-xor", b.bitXor(inner->source(0), constantLike(k, k.bits ^ inner->source(1).bits))};
      [[fallthrough]];
    case Add: return k.bits == 0 ? Rewrite{"with-zero", x} : Rewrite{};
    case Shl:
    case LShr:
    case AShr: k.bits &= 32U * x.dwords - 1; return k.bits == 0 ? Rewrite{"shift-by-zero", x} : Rewrite{};
    default: return {};
  }
}

Rewrite foldEqualSources(const Inst& inst) {
  const Operand x = inst.source(0);
  switch (inst.generic()) {
    case Sub:
    case Xor: return {"cancels-itself", constantLike(x, 0)};
    case And:
    case Or:
    case SMin:
    case SMax:
    case UMin:
    case UMax: return {"with-itself", x};
    case ICmp: return {"compare-with-itself", Operand::boolean(holds(intPredicateOf(inst), x, x))};
    default: return {};
  }
}

/// No boolean is poison, so the arm that is not chosen does no harm in the logic.
Rewrite foldSelectOfBooleans(GenericBuilder& b, Operand condition, Operand ifTrue, Operand ifFalse) {
  if (ifFalse.isConstant(0)) return {"select-as-and", b.bitAnd(condition, ifTrue)};
  if (ifFalse.isConstant(1)) return {"select-as-implication", b.bitOr(b.bitNot(condition), ifTrue)};
  if (ifTrue.isConstant(1)) return {"select-as-or", b.bitOr(condition, ifFalse)};
  if (ifTrue.isConstant(0)) return {"select-as-and-not", b.bitAnd(b.bitNot(condition), ifFalse)};
  return {};
}

Rewrite foldSelect(GenericBuilder& b, const Inst& inst) {
  const Operand condition = inst.source(0), ifTrue = inst.source(1), ifFalse = inst.source(2);
  if (condition.isConstant() || condition.isUndef()) return {"select-decided", condition.bits ? ifTrue : ifFalse};
  if (ifTrue == ifFalse) return {"select-of-equals", ifTrue};
  // Undef stands for any bits, but not for poison.
  if (ifTrue.isUndef() || ifFalse.isUndef())
    return {"select-with-undef", b.freeze(ifTrue.isUndef() ? ifFalse : ifTrue)};
  if (inst.type == Type::I1)
    if (const Rewrite logic = foldSelectOfBooleans(b, condition, ifTrue, ifFalse)) return logic;
  const Inst* const negation = b.matchWithConstant(condition, Xor);
  return negation ? Rewrite{"select-on-not", b.select(negation->source(0), ifFalse, ifTrue)} : Rewrite{};
}

Rewrite foldPackHalves(const GenericBuilder& b, const Inst& inst) {
  const Operand lower = inst.source(0), upper = inst.source(1);
  if (upper.isUndef()) return {"pair-without-high", lower};
  if (upper.isConstant() && (lower.isConstant() || lower.isUndef()))
    return {"pair-of-constants",
            Operand::c32((lower.isUndef() ? upper.bits : lower.bits) % 0x10000 | upper.bits << 16)};
  const Inst* const shift = b.matchWithConstant(upper, LShr);
  if (shift && shift->source(1).bits == 16 && (lower.isUndef() || lower == shift->source(0)))
    return {"pair-of-own-halves", shift->source(0)};
  return {};
}

Rewrite foldFloat(GenericBuilder& b, const Inst& inst) {
  const Operand x = inst.source(0);
  if (inst.sourceCount != 1) return {};
  if (x.isUndef() && (inst.is(FNeg) || inst.is(FAbs)))
    return {"float-sign-of-undef", inst.is(FNeg) ? x : constantLike(x, 0)};
  if (x.isConstant()) {
    const Operand value = evaluateFloat(inst);
    return value.isOff() ? Rewrite{} : Rewrite{"float-constant", value};
  }
  const Inst* const inner = b.function.definitionOf(x);
  if (!inner || inner->type != inst.type || !(inner->result() == x)) return {};
  if (inst.is(FNeg) && inner->is(FNeg)) return {"float-negated-twice", inner->source(0)};
  if (inst.is(FAbs) && (inner->is(FNeg) || inner->is(FAbs)))
    return {"float-abs-of-sign-change", b.emit(FAbs, inst.type, {inner->source(0)})};
  return {};
}

void putConstantSecond(Inst& inst) {
  if (inst.sourceCount < 2 || !inst.source(0).isConstant() || inst.source(1).isConstant()) return;
  if (inst.is(ICmp)) inst.setVariant(swapped(intPredicateOf(inst)));
  if (inst.is(ICmp) || hasTrait(inst.generic(), GenericTrait::Commutes)) std::swap(inst.source(0), inst.source(1));
}

Rewrite foldInteger(GenericBuilder& b, Inst& inst) {
  bool allConstant = true;
  for (Operand& source : inst.sources()) {
    if (source.isUndef()) source = constantLike(source, 0);
    allConstant &= source.isConstant();
  }
  if (inst.is(Freeze))
    return mayBePoison(b.function, inst.source(0)) ? Rewrite{} : Rewrite{"needless-freeze", inst.source(0)};
  if (allConstant) {
    if (inst.is(ICmp))
      return {"constant", Operand::boolean(holds(intPredicateOf(inst), inst.source(0), inst.source(1)))};
    const std::optional<uint64_t> value = evaluateInteger(inst.generic(), inst.sources());
    return value ? Rewrite{"constant", constantLike(inst.result(), *value)} : Rewrite{};
  }
  if (inst.sourceCount != 2) return {};
  putConstantSecond(inst);
  if (inst.source(1).isConstant()) return foldWithConstant(b, inst);
  if (inst.source(0).isConstant(0) && isShift(inst.generic())) return {"shift-of-zero", inst.source(0)};
  return inst.source(0) == inst.source(1) ? foldEqualSources(inst) : Rewrite{};
}
}  // namespace

Operand floatConstant(Type type, double value) {
  if (type == Type::F64) return Operand::c64(std::bit_cast<uint64_t>(value));
  if (type == Type::F32) return constantF32(float(value));
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::fabs(value);
  if (!(magnitude < 65520)) return Operand::c32(sign | (std::isnan(value) ? 0x7e00 : 0x7c00));
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  // The hidden bit adds one to the exponent's field, as does a carry out of the rounding.
  return Operand::c32(sign |
                      (((exponent + 14) << 10) + uint32_t(std::nearbyint(std::ldexp(magnitude, 10 - exponent)))));
}

double floatValueOf(Type type, uint64_t bits) {
  if (type == Type::F64) return std::bit_cast<double>(bits);
  if (type == Type::F32) return std::bit_cast<float>(uint32_t(bits));
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double special = fraction ? NAN : INFINITY;
  const double magnitude =
      exponent == 31 ? special : std::ldexp(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

IntPredicate swapped(IntPredicate predicate) {
  using enum IntPredicate;
  constexpr IntPredicate kSwapped[] = {Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge};
  return kSwapped[unsigned(predicate)];
}

IntPredicate inverted(IntPredicate predicate) {
  using enum IntPredicate;
  constexpr IntPredicate kInverted[] = {Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt};
  return kInverted[unsigned(predicate)];
}

Operand GenericBuilder::fold(Inst& inst) {
  if (!isArithmetic(inst)) return {};
  if (inst.is(Select)) return accept(foldSelect(*this, inst));
  if (inst.is(PackHalves)) return accept(foldPackHalves(*this, inst));
  const bool isInteger = inst.type == Type::I32 || inst.type == Type::I64 || inst.type == Type::I1;
  if (isInteger && familyOf(inst) != GenericFamily::Conversion) return accept(foldInteger(*this, inst));
  putConstantSecond(inst);
  return isFloatArithmetic(inst.generic()) ? accept(foldFloat(*this, inst)) : Operand::off();
}
}  // namespace swell
