// Exponentials, logarithms, sines, rounding away from zero, and the minimum that keeps a NaN.
#include <cmath>
#include <numbers>

#include "isa/op_info.h"
#include "isa/opcodes.h"
#include "lower/legalize/expansions.h"

namespace swell {
namespace {
using enum Generic;
constexpr double kLog2Of10 = std::numbers::ln10 * std::numbers::log2e;

/// A constant as the sum of two positive floats, so that an infinite factor meets no infinity of the other sign.
struct SplitConstant {
  double head, tail;
  explicit SplitConstant(double value)
      : head(std::bit_cast<float>(std::bit_cast<uint32_t>(float(value)) - (float(value) > value))),
        tail(value - head) {}
};

Operand exp2Of(const FloatBuilder& f, Operand x, bool givesDenormals) {
  if (!givesDenormals) return f.apply(Exp2, x);
  const Operand isTiny = f.compare(FloatPredicate::Olt, x, -126);
  return f.scaleIf(isTiny, f.apply(Exp2, f.add(x, f.choose(isTiny, 64, 0))), -64);
}

Operand log2Of(const FloatBuilder& f, Operand x, bool takesDenormals) {
  if (!takesDenormals) return f.apply(Log2, x);
  const Operand isTiny = f.compare(FloatPredicate::Olt, x, 0x1p-126), scaled = f.apply(Log2, f.scaleIf(isTiny, x, 32));
  return f.sub(scaled, f.choose(isTiny, 32, 0));
}

/// Two to the `x * factor`. The integer part goes into the exponent, so that the rest keeps its low bits.
Operand powerOf(const FloatBuilder& f, Operand x, double factor, bool mayBeInfinite) {
  const SplitConstant split(factor);
  const Operand whole = f.apply(RoundEven, f.mul(x, split.head));
  const Operand rest = f.fma(x, f.number(split.tail), f.fma(x, f.number(split.head), f.negate(whole)));
  const Operand fraction = f.apply(Exp2, rest);
  Operand power = f.apply(Ldexp, fraction, f.b.convert(FloatToSInt, Type::I32, Type::F32, whole));
  power = f.b.select(f.compare(FloatPredicate::Olt, x, -151 / factor), f.number(0), power);
  return mayBeInfinite ? f.b.select(f.compare(FloatPredicate::Ogt, x, 129 / factor), f.number(INFINITY), power) : power;
}

Operand expandTranscendental(Expander& b, const Inst& inst) {
  const Generic opcode = inst.generic();
  if (inst.type == Type::F64)
    fail("the hardware has no double-precision {}; call the device library's instead of the intrinsic", nameOf(opcode));
  const bool isHalf = inst.type == Type::F16, isRough = isHalf || inst.has(InstFlag::Approximate);
  if (isHalf && (opcode == AccurateExp2 || opcode == AccurateLog2))
    return b.emit(opcode == AccurateExp2 ? Exp2 : Log2, Type::F16, {inst.source(0)});
  const FloatBuilder f{b, Type::F32};
  const bool hasDenormals = b.function.attributes.f32Denormals && !isHalf;
  const Operand x = f.from(inst.type, inst.source(0));
  Operand result;
  if (opcode == AccurateExp2) {
    result = exp2Of(f, x, hasDenormals);
  } else if (opcode == Exp || opcode == Exp10) {
    const double factor = opcode == Exp ? std::numbers::log2e : kLog2Of10;
    result =
        isRough ? exp2Of(f, f.mul(x, factor), hasDenormals) : powerOf(f, x, factor, !inst.has(InstFlag::NoInfinities));
  } else if (opcode == SinRadians || opcode == CosRadians) {
    const Operand turns = f.mul(x, std::numbers::inv_pi / 2);
    result = f.apply(opcode == SinRadians ? Sin : Cos, b.target.hasShortTrigRange ? f.apply(Fract, turns) : turns);
  } else {
    result = log2Of(f, x, hasDenormals);
    const double factor = opcode == Log ? std::numbers::ln2 : 1 / kLog2Of10;
    const SplitConstant split(factor);
    if (opcode != AccurateLog2)
      result = isRough ? f.mul(result, factor) : f.fma(result, f.number(split.head), f.mul(result, split.tail));
  }
  return FloatBuilder{b, inst.type}.from(Type::F32, result);
}

Operand roundAway(const FloatBuilder& f, Operand x) {
  const Operand whole = f.apply(Trunc, x);
  const Operand step = f.choose(f.compare(FloatPredicate::Oge, f.abs(f.sub(x, whole)), 0.5), 1, 0);
  return f.add(whole, f.apply(CopySign, step, x));
}

Operand extremeOrNan(Expander& b, const Inst& inst) {
  constexpr Op kOps[2][3] = {{Op::VMinimumF16, Op::VMinimumF32, Op::VMinimumF64},
                             {Op::VMaximumF16, Op::VMaximumF32, Op::VMaximumF64}};
  const Operand x = inst.source(0), y = inst.source(1);
  const Op op = kOps[inst.is(Maximum)][inst.type == Type::F16 ? 0 : x.dwords];
  const bool mayBeNan = !inst.has(InstFlag::NoNans);
  if (mayBeNan && !b.target.isR600() && hasOp(b.target, op))
    return b.intrinsic(Intrinsic::VectorAlu, inst.type, x.dwords, {x, y, Operand::c32(unsigned(op))});
  const Op ofThree = inst.is(Maximum) ? Op::VMaximum3F32 : Op::VMinimum3F32;
  if (mayBeNan && inst.type == Type::F32 && hasOp(b.target, ofThree))
    return b.intrinsic(Intrinsic::VectorAlu, inst.type, 1, {x, y, y, Operand::c32(unsigned(ofThree))});
  const Operand extreme = b.emit(inst.is(Maximum) ? FMax : FMin, inst.type, {x, y});
  return mayBeNan ? b.select(b.compare(FloatPredicate::Uno, inst.type, x, y), floatConstant(inst.type, NAN), extreme)
                  : extreme;
}
}  // namespace

Operand expandElementaryFunction(Expander& b, const Inst& inst) {
  if (inst.is(RoundAway)) return roundAway({b, inst.type}, inst.source(0));
  return inst.is(Minimum) || inst.is(Maximum) ? extremeOrNan(b, inst) : expandTranscendental(b, inst);
}
}  // namespace swell
