#include <bit>

#include "gcn/select/rules.h"
#include "ir/generic_traits.h"
#include "ir/operand_rules.h"

namespace swell {
namespace {
struct FloatOps {
  Op half, single, twice;
  Op of(Type type) const { return type == Type::F16 ? half : type == Type::F32 ? single : twice; }
};

FloatOps opsOf(Generic opcode) {
  switch (opcode) {
    case Generic::FAdd: return {Op::VAddF16, Op::VAddF32, Op::VAddF64};
    case Generic::FSub: return {Op::VSubF16, Op::VSubF32, Op::VAddF64};
    case Generic::FMul: return {Op::VMulF16, Op::VMulF32, Op::VMulF64};
    case Generic::Fma: return {Op::VFmaF16, Op::VFmaF32, Op::VFmaF64};
    case Generic::FMin: return {Op::VMinF16, Op::VMinF32, Op::VMinF64};
    case Generic::FMax: return {Op::VMaxF16, Op::VMaxF32, Op::VMaxF64};
    case Generic::Floor: return {Op::VFloorF16, Op::VFloorF32, Op::VFloorF64};
    case Generic::Ceil: return {Op::VCeilF16, Op::VCeilF32, Op::VCeilF64};
    case Generic::Trunc: return {Op::VTruncF16, Op::VTruncF32, Op::VTruncF64};
    case Generic::RoundEven: return {Op::VRndneF16, Op::VRndneF32, Op::VRndneF64};
    case Generic::Fract: return {Op::VFractF16, Op::VFractF32, Op::VFractF64};
    case Generic::Ldexp: return {Op::VLdexpF16, Op::VLdexpF32, Op::VLdexpF64};
    case Generic::FrexpMantissa: return {Op::VFrexpMantF16, Op::VFrexpMantF32, Op::VFrexpMantF64};
    case Generic::FrexpExponent: return {Op::VFrexpExpI16F16, Op::VFrexpExpI32F32, Op::VFrexpExpI32F64};
    case Generic::Rcp: return {Op::VRcpF16, Op::VRcpF32, Op::VRcpF64};
    case Generic::Rsq: return {Op::VRsqF16, Op::VRsqF32, Op::VRsqF64};
    case Generic::SqrtApprox: return {Op::VSqrtF16, Op::VSqrtF32, Op::VSqrtF64};
    case Generic::Exp2: return {Op::VExpF16, Op::VExpF32, Op::None};
    case Generic::Log2: return {Op::VLogF16, Op::VLogF32, Op::None};
    case Generic::Sin: return {Op::VSinF16, Op::VSinF32, Op::None};
    case Generic::Cos: return {Op::VCosF16, Op::VCosF32, Op::None};
    case Generic::DivScale: return {Op::None, Op::VDivScaleF32, Op::VDivScaleF64};
    case Generic::DivFmas: return {Op::None, Op::VDivFmasF32, Op::VDivFmasF64};
    case Generic::DivFixup: return {Op::VDivFixupF16, Op::VDivFixupF32, Op::VDivFixupF64};
    default: SWELL_UNREACHABLE("a floating-point operation that legalisation should have expanded");
  }
}

Op conversionOf(const Inst& inst) {
  const auto from = sourceTypeOf(inst);
  const bool isDouble = from == Type::F64 || inst.type == Type::F64;
  switch (inst.generic()) {
    case Generic::SIntToFloat: return isDouble ? Op::VCvtF64I32 : Op::VCvtF32I32;
    case Generic::UIntToFloat: return isDouble ? Op::VCvtF64U32 : Op::VCvtF32U32;
    case Generic::FloatToSInt: return isDouble ? Op::VCvtI32F64 : Op::VCvtI32F32;
    case Generic::FloatToUInt: return isDouble ? Op::VCvtU32F64 : Op::VCvtU32F32;
    default:
      if (from == Type::F32) return isDouble ? Op::VCvtF64F32 : Op::VCvtF16F32;
      return isDouble ? Op::VCvtF32F64 : Op::VCvtF32F16;
  }
}

uint32_t signBitOf(Type type) { return type == Type::F16 || type == Type::Bf16 ? 0x8000 : 0x80000000; }

/// Gives `result` the dwords of `whole`, with `change` applied to the one that has the sign.
template <class Change>
void changeSignDword(Selector& selector, Operand result, Operand whole, Change change) {
  if (whole.dwords == 1) return selector.copy(result, change(whole));
  selector.pack(result, {selector.resolve(whole.low()), change(selector.resolve(whole.high()))});
}

void selectSignChange(Selector& selector, const Inst& inst) {
  const Inst* const inner = selector.producer(inst.source(0), Generic::FAbs);
  const bool setsSign = inst.is(Generic::FNeg) && inner && inner->type == inst.type;
  const uint32_t sign = signBitOf(inst.type);
  changeSignDword(selector, inst.result(), (setsSign ? *inner : inst).source(0), [&](Operand x) {
    const auto apply = [&](Op scalar, Op vector, uint32_t bits) {
      return selector.isVector(x) ? selector.valu(vector, {Operand::c32(bits), x})
                                  : selector.salu(scalar, {x, Operand::c32(bits)});
    };
    if (setsSign) return apply(Op::SOrB32, Op::VOrB32, sign);
    return inst.is(Generic::FNeg) ? apply(Op::SXorB32, Op::VXorB32, sign) : apply(Op::SAndB32, Op::VAndB32, sign - 1);
  });
}

void selectCopySign(Selector& selector, const Inst& inst) {
  const Operand sign = selector.resolve(inst.source(1).part(inst.source(1).dwords - 1));
  changeSignDword(selector, inst.result(), inst.source(0), [&](Operand magnitude) {
    return selector.valu(Op::VBfiB32, {Operand::c32(signBitOf(inst.type) - 1), magnitude, sign});
  });
}

/// An unsigned byte of a register converts without being taken out first.
bool convertByte(Selector& selector, const Inst& inst) {
  constexpr Op kByByte[] = {Op::VCvtF32Ubyte0, Op::VCvtF32Ubyte1, Op::VCvtF32Ubyte2, Op::VCvtF32Ubyte3};
  const Inst* const byte = selector.producer(inst.source(0));
  if (inst.type != Type::F32 || !byte || byte->type != Type::I32 || byte->sourceCount < 2) return false;
  const Operand place = byte->source(1);
  const bool isLowest = byte->is(Generic::And) && place.isConstant(0xff);
  const bool isOther = (byte->is(Generic::LShr) && place.isConstant(24)) ||
                       (byte->is(Generic::ExtractU) && place.bits % 8 == 0 && byte->source(2).isConstant(8));
  if (!isLowest && !isOther) return false;
  selector.valu(kByByte[isLowest ? 0 : place.bits / 8], inst.results(), {byte->source(0)});
  return true;
}

/// Whether a result is bounded to [0, 1].
enum class Clamping : uint8_t { None, ToUnit };

class FloatRule {
 public:
  FloatRule(Selector& selector, const Inst& inst, Operand result, Clamping clamping)
      : selector_(selector), target_(selector.target), inst_(inst), result_(result) {
    mods_.clamp = clamping == Clamping::ToUnit;
  }

  void select() {
    if (familyOf(inst_) == GenericFamily::Conversion) return convert();
    for (const Operand& source : inst_.sources()) sources_.push_back(source);
    if (inst_.is(Generic::FCanonicalize)) return canonicalize();
    const Op op = opsOf(inst_.generic()).of(inst_.type);
    for (unsigned place = 0; place < sources_.size() && place < info(op).sourceCount; ++place)
      if (isFloat(info(op).sources[place].type))
        sources_[place] = withFloatMods(selector_, sources_[place], inst_.type);
    switch (inst_.generic()) {
      case Generic::FAdd:
      case Generic::FSub: return addOrSubtract(op);
      case Generic::Fma: return fma(op);
      case Generic::FMin:
      case Generic::FMax: return minimumOrMaximum(op);
      case Generic::DivScale: return divScale(op);
      case Generic::DivFmas: return divFmas(op);
      case Generic::DivFixup: return finish(hasOp(target_, op) ? op : Op::VDivFixupLegacyF16, sources_);
      case Generic::Ldexp:
      case Generic::FrexpExponent: return withExponent(op);
      default: return finish(op, sources_);
    }
  }

 private:
  void finish(Op op, Operands sources) {
    emitWithSubdwords(selector_, op, {result_}, sources, mods_)->flags |= inst_.flags & InstFlag::NeedsDenormals;
  }

  void convert() {
    if (inst_.is(Generic::SIntToFloat) || inst_.is(Generic::UIntToFloat)) {
      if (!convertByte(selector_, inst_)) finish(conversionOf(inst_), inst_.sources());
    } else {
      finish(conversionOf(inst_), {withFloatMods(selector_, inst_.source(0), sourceTypeOf(inst_))});
    }
  }

  void canonicalize() {
    const Operand x = withFloatMods(selector_, sources_[0], inst_.type);
    if (!target_.minMaxKeepDenormals) return finish(opsOf(Generic::FMax).of(inst_.type), {x, x});
    const Operand one = inst_.type == Type::F64 ? Operand::c64(std::bit_cast<uint64_t>(1.0))
                                                : Operand::c32(inst_.type == Type::F32 ? 0x3f800000 : 0x3c00);
    finish(opsOf(Generic::FMul).of(inst_.type), {one, x});
  }

  /// A negated source becomes a subtraction, which has a short form.
  void addOrSubtract(Op op) {
    if (inst_.is(Generic::FSub)) sources_[1].mods ^= OperandMod::Neg;
    if (inst_.type == Type::F64) return finish(op, sources_);
    if (sources_[0].mods == OperandMod::Neg && !sources_[1].mods) std::swap(sources_[0], sources_[1]);
    const bool subtracts = sources_[1].mods & OperandMod::Neg;
    sources_[1].mods &= ~OperandMod::Neg;
    finish(opsOf(subtracts ? Generic::FSub : Generic::FAdd).of(inst_.type), sources_);
  }

  /// fma(extend(a), b, c)  ->  v_fma_mix_f32, and likewise for the others
  bool mixPrecision() {
    if (!hasOp(target_, Op::VFmaMixF32)) return false;
    SmallVector<Operand, 3> mixed;
    bool anyHalf = false;
    for (const Operand& source : sources_) {
      const Inst* const extension = selector_.producer(source.withMods(0), Generic::FConvert);
      if (source.isConstant() && !source.isConstant(0)) return false;
      if (!extension || sourceTypeOf(*extension) != Type::F16) {
        mixed.push_back(source);
        continue;
      }
      const Operand half = halfOf(selector_, extension->source(0));
      mixed.push_back(half.withMods(half.mods | source.mods | OperandMod::HighFromHigh));
      anyHalf = true;
    }
    if (anyHalf) selector_.valu(Op::VFmaMixF32, {result_}, mixed, mods_);
    return anyHalf;
  }

  void fma(Op op) {
    if (inst_.type != Type::F32) return finish(op, sources_);
    if (!inst_.has(InstFlag::NeedsDenormals) && mixPrecision()) return;
    const auto isLiteral = [&](const Operand& x) { return needsLiteral(x, info(op).sources[0], target_); };
    if (isLiteral(sources_[0]) || (!selector_.isVector(sources_[1]) && !isLiteral(sources_[1])))
      std::swap(sources_[0], sources_[1]);
    if (sources_[1].isConstant() && sources_[0].mods == OperandMod::Neg && isLiteral(sources_[1])) {
      sources_[0].mods = 0;
      sources_[1].bits ^= signBitOf(Type::F32);
    }
    // Without literals in the 64-bit form, only these two short forms can take one.
    const bool isPlain = !sources_[0].mods && !sources_[1].mods && !sources_[2].mods && !mods_.clamp;
    if (target_.hasLongLiterals || !hasOp(target_, Op::VFmaakF32) || !isPlain) return finish(op, sources_);
    if (isLiteral(sources_[2]) && (selector_.isVector(sources_[0]) || selector_.isVector(sources_[1]))) {
      if (!selector_.isVector(sources_[1])) std::swap(sources_[0], sources_[1]);
      if (!sources_[0].isConstant() || isLiteral(sources_[0])) sources_[0] = selector_.toVector(sources_[0]);
      return finish(Op::VFmaakF32, sources_);
    }
    const bool scales = isLiteral(sources_[1]) && selector_.isVector(sources_[0]) && selector_.isVector(sources_[2]);
    finish(scales ? Op::VFmamkF32 : op, sources_);
  }

  /// min(max(x, low), high) for constants in order: a clamp where they are 0 and 1, else v_med3
  bool fuseBounds(const Inst& inner) {
    const Operand low = inner.source(1), high = inst_.source(1);
    if (!low.isConstant() || !high.isConstant()) return false;
    const auto valueOf = [](const Operand& x) { return std::bit_cast<float>(static_cast<uint32_t>(x.bits)); };
    if (!(valueOf(low) < valueOf(high))) return false;
    const Operand x = withFloatMods(selector_, inner.source(0), Type::F32);
    if (!low.isConstant(0) || valueOf(high) != 1 || !selector_.function.attributes.dx10Clamp) {
      if (!selector_.takesDirectly(Op::VMed3F32, {x, low, high})) return false;
      finish(Op::VMed3F32, {x, low, high});
      return true;
    }
    for (const Generic opcode : {Generic::FAdd, Generic::FSub, Generic::FMul, Generic::Fma, Generic::FCanonicalize}) {
      if (const Inst* const producer = selector_.foldable(x, opcode); producer && producer->type == Type::F32) {
        FloatRule(selector_, *producer, result_, Clamping::ToUnit).select();
        return true;
      }
    }
    mods_.clamp = true;
    finish(Op::VMaxF32, {x, x});
    return true;
  }

  void minimumOrMaximum(Op op) {
    const bool isMin = inst_.is(Generic::FMin);
    for (unsigned side = 0; side < 2 && inst_.type == Type::F32; ++side) {
      for (const Generic opcode : {Generic::FMax, Generic::FMin}) {
        const Inst* const inner = selector_.foldable(sources_[side], opcode);
        if (!inner || inner->type != Type::F32 || !selector_.hasOneUse(inst_.source(side))) continue;
        if (isMin && side == 0 && opcode == Generic::FMax && fuseBounds(*inner)) return;
        const Op fused =
            inst_.is(opcode) ? (isMin ? Op::VMin3F32 : Op::VMax3F32) : (isMin ? Op::VMaxminF32 : Op::VMinmaxF32);
        const Operand three[] = {withFloatMods(selector_, inner->source(0), Type::F32),
                                 withFloatMods(selector_, inner->source(1), Type::F32), sources_[1 - side]};
        if (hasOp(target_, fused) && selector_.takesDirectly(fused, std::span<const Operand>(three)))
          return finish(fused, std::span<const Operand>(three));
      }
    }
    finish(op, sources_);
  }

  void divScale(Op op) {
    // The form has no room for `abs`, and its first source must be the very register that is one of the others.
    const unsigned scaled = inst_.source(0) == inst_.source(1) ? 1 : 2;
    for (unsigned place = 1; place < 3; ++place)
      if (sources_[place].mods & OperandMod::Abs) sources_[place] = inst_.source(place);
    sources_[0] = sources_[scaled];
    for (const unsigned place : {3 - scaled, scaled}) {
      if (acceptsSources(selector_.function, op, {}, Operands(sources_), target_)) break;
      sources_[place] = selector_.toVector(sources_[place]);
      sources_[0] = sources_[scaled];
    }
    selector_.valu(op, {result_, selector_.maskResult(inst_.result(1))}, sources_);
  }

  void divFmas(Op op) {
    sources_[3] = selector_.toSgpr(selector_.mask(sources_[3])).fixedTo(Reg::Vcc).withFlags(OperandFlag::Implicit);
    selector_.valu(op, {result_}, sources_)->flags |= inst_.flags & InstFlag::NeedsDenormals;
  }

  /// The exponent of a half has 16 bits.
  void withExponent(Op op) {
    if (inst_.type != Type::F16) return finish(op, sources_);
    if (inst_.is(Generic::FrexpExponent)) {
      selector_.valu(Op::VBfeI32, {result_}, {selector_.valu(op, sources_), Operand::c32(0), Operand::c32(16)});
    } else {
      finish(op, {sources_[0], selector_.valu(Op::VMed3I32, {sources_[1], Operand::c32(-64U), Operand::c32(64)})});
    }
  }

  Selector& selector_;
  const Target& target_;
  const Inst& inst_;
  Operand result_;
  Modifiers mods_;
  SmallVector<Operand, 4> sources_;
};
}  // namespace

void selectFloat(Selector& selector, const Inst& inst) {
  if (inst.is(Generic::FNeg) || inst.is(Generic::FAbs)) return selectSignChange(selector, inst);
  if (inst.is(Generic::CopySign)) return selectCopySign(selector, inst);
  FloatRule(selector, inst, inst.result(), Clamping::None).select();
}
}  // namespace swell
