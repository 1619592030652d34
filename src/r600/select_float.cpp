#include "r600/selector.h"

namespace swell::r600 {
namespace {
constexpr Operand kOne = c32(0x3f800000), kLargestFraction = c32(0x3f7fffff);

[[noreturn]] void refuseDoubles() { fail("uses double precision, which is not supported on R600"); }

/// The instruction that does a generic one as it is, or Nop.
R600Op directOp(Generic opcode) {
  switch (opcode) {
    case Generic::FMul: return R600Op::MulIeee;
    case Generic::Fma: return R600Op::Fma;
    case Generic::FMin: return R600Op::MinDx10;
    case Generic::FMax: return R600Op::MaxDx10;
    case Generic::Floor: return R600Op::Floor;
    case Generic::Ceil: return R600Op::Ceil;
    case Generic::Trunc: return R600Op::Trunc;
    case Generic::RoundEven: return R600Op::Rndne;
    case Generic::Rcp: return R600Op::RecipIeee;
    case Generic::Rsq: return R600Op::RecipsqrtIeee;
    case Generic::FSqrt:
    case Generic::SqrtApprox: return R600Op::SqrtIeee;
    case Generic::Exp2: return R600Op::ExpIeee;
    case Generic::Log2: return R600Op::LogIeee;
    default: return R600Op::Nop;
  }
}

bool isConstantNumber(const Operand& x) { return x.isConstant() && (x.bits & 0x7fffffff) <= 0x7f800000; }
}  // namespace

/// Halves are computed in single precision, and rounded after each operation.
void Selector::selectFloat(const Inst& inst) {
  if (inst.type == Type::F64) refuseDoubles();
  if (inst.type != Type::F32 && inst.type != Type::F16) refuse(inst);
  switch (inst.generic()) {
    case Generic::FNeg:
    case Generic::FAbs:
    case Generic::CopySign: return define(inst, changeSign(inst));
    case Generic::FClass: return define(inst, classify(inst));
    case Generic::FrexpExponent: return define(inst, exponentOf(floatSource(inst, 0)));
    case Generic::FCmp: {
      auto predicate = floatPredicateOf(inst);
      if (inst.has(InstFlag::NoNans)) {
        predicate = FloatPredicate(unsigned(predicate) & unsigned(FloatPredicate::Ord));
        if (predicate == FloatPredicate::One) predicate = FloatPredicate::Une;
      }
      const Operand a = floatSource(inst, 0);
      return define(inst, compare(predicate, a, floatSource(inst, 1)));
    }
    default: break;
  }
  const Operand result = arithmetic(inst);
  define(inst, inst.type == Type::F16 ? alu_.emit(R600Op::Flt32ToFlt16, result) : result);
}

Operand Selector::floatSource(const Inst& inst, unsigned at) {
  return inst.type == Type::F16 ? alu_.emit(R600Op::Flt16ToFlt32, source(inst, at)) : source(inst, at);
}

Operand Selector::arithmetic(const Inst& inst) {
  if (inst.sourceCount == 0 || inst.is(Generic::Call)) refuse(inst);
  if (inst.is(Generic::FAdd) || inst.is(Generic::FSub)) return floatAddition(inst);
  const Operand a = floatSource(inst, 0);
  if (const R600Op op = directOp(inst.generic()); op != R600Op::Nop) {
    const Operand b = inst.sourceCount > 1 ? floatSource(inst, 1) : Operand::off();
    return alu_.emit(op, a, b, inst.sourceCount > 2 ? floatSource(inst, 2) : Operand::off());
  }
  switch (inst.generic()) {
    case Generic::FDiv: {
      const Operand reciprocal = alu_.emit(R600Op::RecipIeee, floatSource(inst, 1));
      return a == kOne ? reciprocal : alu_.emit(R600Op::MulIeee, a, reciprocal);
    }
    case Generic::FCanonicalize: return alu_.emit(R600Op::MulIeee, a, kOne);
    // MIN yields its second source if that is a NaN.
    case Generic::Fract: return alu_.emit(R600Op::Min, kLargestFraction, alu_.emit(R600Op::Fract, a));
    case Generic::Ldexp: return scaleByPowerOfTwo(a, source(inst, 1));
    case Generic::FrexpMantissa: return mantissaOf(a);
    case Generic::Sin:
    case Generic::Cos: {
      // The hardware wants at most half a turn either way.
      const Operand reduced = alu_.emit(R600Op::Add, a, AluBuilder::negated(alu_.emit(R600Op::Rndne, a)));
      return alu_.emit(inst.is(Generic::Sin) ? R600Op::Sin : R600Op::Cos, reduced);
    }
    default: refuse(inst);
  }
}

/// MULADD rounds its product, so it may stand for any multiplication and addition.
Operand Selector::floatAddition(const Inst& inst) {
  Operand terms[] = {floatSource(inst, 0), floatSource(inst, 1)};
  if (inst.is(Generic::FSub)) terms[1] = AluBuilder::negated(terms[1]);
  for (unsigned at = 0; at < 2; ++at) {
    const Inst* const product = fusableProduct(inst, at, R600Op::MulIeee);
    if (!product || terms[1 - at].mods & OperandMod::Abs) continue;
    const Operand factor = terms[at].mods ? AluBuilder::negated(product->source(0)) : product->source(0);
    return alu_.emit(R600Op::MuladdIeee, factor, product->source(1), terms[1 - at]);
  }
  return alu_.emit(R600Op::Add, terms[0], terms[1]);
}

Operand Selector::changeSign(const Inst& inst) {
  const Operand x = source(inst, 0);
  const bool isHalf = inst.type == Type::F16;
  const uint32_t sign = isHalf ? 0x8000 : 0x80000000;
  if (inst.is(Generic::CopySign)) return alu_.emit(R600Op::BfiInt, c32(sign), source(inst, 1), x);
  if (inst.is(Generic::FNeg)) return isHalf ? alu_.bitXor(x, c32(sign)) : AluBuilder::negated(x);
  return isHalf ? alu_.bitAnd(x, c32(sign - 1)) : AluBuilder::absolute(x);
}

Operand Selector::compare(FloatPredicate predicate, Operand a, Operand b) {
  using enum FloatPredicate;
  const auto isNumber = [&](Operand x) { return isConstantNumber(x) ? kAllOnes : alu_.emit(R600Op::SeteDx10, x, x); };
  switch (predicate) {
    case False: return kZero;
    case Oeq: return alu_.emit(R600Op::SeteDx10, a, b);
    case Ogt: return alu_.emit(R600Op::SetgtDx10, a, b);
    case Oge: return alu_.emit(R600Op::SetgeDx10, a, b);
    case Olt: return alu_.emit(R600Op::SetgtDx10, b, a);
    case Ole: return alu_.emit(R600Op::SetgeDx10, b, a);
    case Une: return alu_.emit(R600Op::SetneDx10, a, b);
    case One: {
      const Operand isGreater = compare(Ogt, a, b);
      return alu_.bitOr(isGreater, compare(Olt, a, b));
    }
    case Ord: {
      const Operand firstIsNumber = isNumber(a);
      return alu_.bitAnd(firstIsNumber, isNumber(b));
    }
    default: return alu_.bitNot(compare(FloatPredicate(unsigned(predicate) ^ unsigned(True)), a, b));
  }
}

/// Finds the class's bit of the mask: signalling and quiet NaN, then from minus infinity up to plus infinity.
Operand Selector::classify(const Inst& inst) {
  const bool isHalf = inst.type == Type::F16;
  const Operand x = alu_.shl(source(inst, 0), c32(isHalf ? 16 : 0)),
                size = alu_.bitAnd(x, c32(isHalf ? 0x7fff0000 : 0x7fffffff));
  const uint32_t smallestNormal = isHalf ? 0x04000000 : 0x00800000, infinity = 0x80000000 - smallestNormal;
  const auto reaches = [&](uint32_t bound) { return alu_.emit(R600Op::SetgeUint, size, c32(bound)); };
  Operand minusRank = kZero;
  for (const uint32_t bound : {1U, smallestNormal, infinity}) minusRank = alu_.add(minusRank, reaches(bound));
  const Operand ifPositive = alu_.sub(c32(6), minusRank), ifNegative = alu_.add(c32(5), minusRank);
  const Operand ifNumber = alu_.emit(R600Op::CndgeInt, x, ifPositive, ifNegative);
  const Operand ifNan = alu_.bitAnd(reaches(infinity + smallestNormal / 2), c32(1));
  return alu_.extract(source(inst, 1), alu_.select(reaches(infinity + 1), ifNan, ifNumber), 1, Extension::Sign);
}

/// Three normal factors span the range of floats, and all scale the same way, so none overflows too early.
Operand Selector::scaleByPowerOfTwo(Operand x, Operand exponent) {
  for (unsigned step = 0; step < 3 && exponent != kZero; ++step) {
    const Operand part = alu_.emit(R600Op::MinInt, alu_.emit(R600Op::MaxInt, exponent, c32(uint32_t(-126))), c32(127));
    x = alu_.emit(R600Op::MulIeee, x, alu_.shl(alu_.add(part, c32(127)), c32(23)));
    exponent = alu_.sub(exponent, part);
  }
  return x;
}

Operand Selector::biasedExponentOf(Operand x) { return alu_.extract(x, c32(23), 8, Extension::Zero); }

Operand Selector::isNormal(Operand biasedExponent) {
  return compare(IntPredicate::Ult, alu_.sub(biasedExponent, c32(1)), c32(254));
}

/// Zeros, denormals, infinities and NaNs have an exponent of 0, and are their own mantissa.
Operand Selector::exponentOf(Operand x) {
  const Operand biased = biasedExponentOf(x), splits = isNormal(biased);
  return alu_.select(splits, alu_.sub(biased, c32(126)), kZero);
}

Operand Selector::mantissaOf(Operand x) {
  const Operand splits = isNormal(biasedExponentOf(x));
  return alu_.select(splits, alu_.emit(R600Op::BfiInt, c32(0x7f800000), c32(0x3f000000), x), x);
}

Operand Selector::convert(const Inst& inst) {
  const auto from = sourceTypeOf(inst);
  if (from == Type::F64 || inst.type == Type::F64) refuseDoubles();
  for (const Type type : {from, inst.type}) {
    if (type != Type::F16 && type != Type::F32 && type != Type::I32) refuse(inst);
  }
  Operand x = source(inst, 0);
  if (from == Type::F16) x = alu_.emit(R600Op::Flt16ToFlt32, x);
  switch (inst.generic()) {
    case Generic::SIntToFloat: x = alu_.emit(R600Op::IntToFlt, x); break;
    case Generic::UIntToFloat: x = alu_.emit(R600Op::UintToFlt, x); break;
    // How these round depends on the slot, so they get whole numbers.
    case Generic::FloatToSInt: return alu_.emit(R600Op::FltToInt, alu_.emit(R600Op::Trunc, x));
    case Generic::FloatToUInt: return alu_.emit(R600Op::FltToUint, alu_.emit(R600Op::Trunc, x));
    default: break;
  }
  return inst.type == Type::F16 ? alu_.emit(R600Op::Flt32ToFlt16, x) : x;
}
}  // namespace swell::r600
