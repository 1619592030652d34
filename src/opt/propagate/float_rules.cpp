// Floating-point constants. Nothing is folded that the mode for denormals could change, since a callee does not know
// it.
#include <algorithm>
#include <cmath>

#include "ir/generic_constants.h"
#include "opt/propagate/propagator.h"

namespace swell {
namespace {
using enum Generic;

/// In double precision, which is wide enough that rounding a second time to F32 or F16 does no harm.
std::optional<double> evaluate(const Inst& inst, double a, double b, double c) {
  switch (inst.generic()) {
    case FAdd: return a + b;
    case FSub: return a - b;
    case FMul: return a * b;
    case FDiv: return a / b;
    case FSqrt: return std::sqrt(a);
    case Fma:
      if (inst.type == Type::F16) return {};
      return inst.type == Type::F32 ? double(std::fma(float(a), float(b), float(c))) : std::fma(a, b, c);
    case FMin: return a == b ? std::nullopt : std::optional(std::min(a, b));
    case FMax: return a == b ? std::nullopt : std::optional(std::max(a, b));
    case CopySign: return std::copysign(a, b);
    case Floor: return std::floor(a);
    case Ceil: return std::ceil(a);
    case Trunc: return std::trunc(a);
    case RoundEven: return std::nearbyint(a);
    case RoundAway: return std::round(a);
    default: return {};
  }
}

bool holds(FloatPredicate predicate, double a, double b) {
  const unsigned outcome = std::isunordered(a, b) ? 8 : unsigned(a == b) | unsigned(a > b) << 1 | unsigned(a < b) << 2;
  return unsigned(predicate) & outcome;
}

Rewrite foldConversion(const Inst& inst) {
  const Type from = sourceTypeOf(inst);
  if ((!inst.is(FloatToSInt) && !inst.is(FloatToUInt)) || !isScalarFloat(from)) return {};
  const double value = floatValueOf(from, inst.source(0).bits), least = inst.is(FloatToSInt) ? -0x1p31 : 0;
  const bool fits = (inst.type == Type::I32 || inst.type == Type::I64) && value >= least && value < 0x1p31;
  return fits ? Rewrite{"float-constant-to-integer", constantLike(inst.result(), uint64_t(int64_t(value)))} : Rewrite{};
}

Rewrite foldConstants(const Inst& inst) {
  if (familyOf(inst) == GenericFamily::Conversion) return foldConversion(inst);
  if (!isScalarFloat(inst.type) || inst.sourceCount > 3) return {};
  double values[3] = {};
  for (unsigned at = 0; at < inst.sourceCount; ++at) {
    values[at] = floatValueOf(inst.type, inst.source(at).bits);
    if (!isOrdinary(inst.type, values[at]) && !(inst.is(FCmp) && !std::isfinite(values[at]))) return {};
  }
  if (inst.is(FCmp))
    return {"float-compare-constants", Operand::boolean(holds(floatPredicateOf(inst), values[0], values[1]))};
  const std::optional<double> exact = evaluate(inst, values[0], values[1], values[2]);
  if (!exact || !isOrdinary(inst.type, *exact)) return {};
  return {"float-arithmetic-on-constants", floatConstant(inst.type, *exact)};
}

Rewrite foldNeutralConstant(Rewriter& r, const Inst& inst) {
  const Operand x = inst.source(0);
  const double k = floatValueOf(inst.type, inst.source(1).bits);
  const bool ignoresSignOfZero = inst.has(InstFlag::NoSignedZeros);
  switch (inst.generic()) {
    case FAdd: return k == 0 && (std::signbit(k) || ignoresSignOfZero) ? Rewrite{"float-plus-zero", x} : Rewrite{};
    case FSub: return k == 0 && (!std::signbit(k) || ignoresSignOfZero) ? Rewrite{"float-minus-zero", x} : Rewrite{};
    case FMul:
      if (k == 0 && ignoresSignOfZero && inst.has(InstFlag::NoNans)) return {"float-times-zero", inst.source(1)};
      [[fallthrough]];
    case FDiv:
      if (std::fabs(k) != 1) return {};
      return {"float-times-one", k > 0 ? x : r.emit(FNeg, inst.type, {x})};
    case Fma:
      return k == 1 ? Rewrite{"float-fma-by-one", r.emit(FAdd, inst.type, {x, inst.source(2)}, inst.flags)} : Rewrite{};
    default: return {};
  }
}

/// x / k  ->  x * (1 / k), if that is exact or allowed
Rewrite divideByConstant(Rewriter& r, const Inst& inst) {
  const double k = floatValueOf(inst.type, inst.source(1).bits);
  if (k == 0 || !isOrdinary(inst.type, k) || !isOrdinary(inst.type, 1 / k)) return {};
  int exponent = 0;
  if (std::fabs(std::frexp(k, &exponent)) != 0.5 && !inst.has(InstFlag::AllowReciprocal)) return {};
  return {"float-divide-by-constant",
          r.emit(FMul, inst.type, {inst.source(0), floatConstant(inst.type, 1 / k)}, inst.flags)};
}

/// Something with the same low half.
Operand lowHalfOf(Rewriter& r, const Operand& x) {
  if (const Inst* const mask = r.matchWithConstant(x, And); mask && (mask->source(1).bits & 0xffff) == 0xffff)
    return mask->source(0);
  const Inst* const pair = r.match(x, PackHalves);
  return pair ? pair->source(0) : x;
}
}  // namespace

Rewrite readHalvesAtSource(Rewriter& r, const Inst& inst) {
  OperandList sources;
  for (const Operand& source : inst.sources()) sources.push_back(lowHalfOf(r, source));
  if (std::ranges::equal(sources, inst.sources())) return {};
  return {inst.is(PackHalves) ? "pair-from-sources" : "float-half-from-source", r.rebuild(inst, sources)};
}

Rewrite propagateFloat(Rewriter& r, const Inst& inst) {
  if (inst.type == Type::F16 && hasTrait(inst.generic(), GenericTrait::PairsHalves))
    if (const Rewrite rewrite = readHalvesAtSource(r, inst)) return rewrite;
  // -(a * b)  ->  a * -b, which leaves products alike for `pairFloats`
  if (const Inst* const product = inst.is(FNeg) ? r.match(inst.source(0), FMul) : nullptr;
      product && product->type == inst.type && r.hasOneUse(inst.source(0)))
    return {"float-negate-factor",
            r.rebuild(*product, {product->source(0), r.emit(FNeg, inst.type, {product->source(1)})})};
  if (inst.sourceCount > 1 && !inst.source(1).isConstant()) return {};
  if (std::ranges::all_of(inst.sources(), [](const Operand& x) { return x.isConstant(); })) return foldConstants(inst);
  if (inst.sourceCount < 2 || !isScalarFloat(inst.type)) return {};
  if (const Rewrite rewrite = foldNeutralConstant(r, inst)) return rewrite;
  return inst.is(FDiv) ? divideByConstant(r, inst) : Rewrite{};
}
}  // namespace swell
