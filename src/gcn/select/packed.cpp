#include "gcn/select/rules.h"
#include "ir/generic_traits.h"
#include "ir/intrinsics.h"
#include "isa/inline_constants.h"

namespace swell {
namespace {
constexpr unsigned kBothNegated = OperandMod::Neg | OperandMod::NegHigh;

bool isHigh(const Operand& half) { return half.mods & OperandMod::High; }

/// A pair of 16-bit elements as one register and the op_sel bits that pick them from it.
Operand pickHalves(const Selector& selector, Operand pair, Type type) {
  if (pair.isConstant()) {
    const auto element = static_cast<uint16_t>(pair.bits);
    const uint32_t bits = type == Type::V2I16 ? static_cast<uint32_t>(int32_t{static_cast<int16_t>(element)}) : element;
    return pair.bits >> 16 == element ? Operand::c32(bits) : pair.withMods(OperandMod::HighFromHigh);
  }
  if (const Inst* const pack = selector.producer(pair, Generic::PackHalves)) {
    Operand low = halfOf(selector, pack->source(0)), high = halfOf(selector, pack->source(1));
    if (low.isUndef()) low = high;
    if (high.isUndef()) high = low;
    if (low.isValue() && low.withMods(0) == high.withMods(0))
      return low.withMods(low.mods | (isHigh(high) ? OperandMod::HighFromHigh : 0));
  }
  return pair.withMods(OperandMod::HighFromHigh);
}

/// The same for a pair of floats, which lies in an aligned pair of registers.
Operand pickDwords(Selector& selector, Operand pair) {
  const Operand low = selector.resolve(pair.low()), high = selector.resolve(pair.high());
  if (low.isConstant() && high.isConstant()) {
    if (low == high && isInlineConstant(low.bits, OperandType::F32)) return Operand::c64(low.bits);
    if (low == high) return selector.toSgpr(Operand::c64(low.bits));
    return selector.toSgpr(Operand::c64(high.bits << 32 | low.bits)).withMods(OperandMod::HighFromHigh);
  }
  if (low.isValue() && high.isValue() && low.value() == high.value() && low.first / 2 == high.first / 2) {
    const unsigned dwords = selector.function[low.value()].dwords, first = low.first & ~1U;
    const bool meetsBug = selector.target.hasPackedOpSelBug && low.first % 2;
    if (meetsBug && low.first != high.first) return pair.withMods(OperandMod::HighFromHigh);
    if (first + 2 <= dwords && !meetsBug) {
      const unsigned mods = (low.first % 2 ? OperandMod::High : 0) | (high.first % 2 ? OperandMod::HighFromHigh : 0);
      return Operand::ofValue(low.value(), dwords).part(first, 2).withMods(mods);
    }
    const Operand lone = selector.isVector(low) ? selector.newVector(2) : selector.newScalar(2);
    selector.pack(lone, {low, Operand::undef(1)});
    return lone;
  }
  return pair.withMods(OperandMod::HighFromHigh);
}

/// The same for a pair whose elements come from one pair of registers, with the sign of one changed, as in a product of
/// complex numbers; else Off.
Operand pickNegatedDwords(const Selector& selector, const Operand& pair) {
  Operand elements[] = {selector.resolve(pair.low()), selector.resolve(pair.high())};
  unsigned mods = 0;
  for (const unsigned place : {0U, 1U}) {
    const Inst* const negation = selector.producer(elements[place], Generic::FNeg);
    if (!negation || negation->type != Type::F32) continue;
    elements[place] = selector.resolve(negation->source(0));
    mods |= place ? OperandMod::NegHigh : OperandMod::Neg;
  }
  const auto [low, high] = elements;
  if (!mods || !low.isValue() || !high.isValue() || low.value() != high.value() || low.first / 2 != high.first / 2)
    return Operand::off();
  const unsigned dwords = selector.function[low.value()].dwords, first = low.first & ~1U;
  if (first + 2 > dwords || (selector.target.hasPackedOpSelBug && low.first % 2)) return Operand::off();
  mods |= (low.first % 2 ? OperandMod::High : 0) | (high.first % 2 ? OperandMod::HighFromHigh : 0);
  return Operand::ofValue(low.value(), dwords).part(first, 2).withMods(mods);
}

Operand packedSource(Selector& selector, Operand source, Type type) {
  const Inst* const negation = selector.pairProducer(source, Generic::FNeg, type);
  if (negation) source = negation->source(0);
  if (type != Type::V2F32) {
    source = pickHalves(selector, source, type);
  } else {
    const Operand negated = pickNegatedDwords(selector, source);
    source = negated.isOff() ? pickDwords(selector, source) : negated;
  }
  if (negation) source.mods ^= kBothNegated;
  return source;
}

Op packedOp(Generic opcode, Type type) {
  const bool isSingle = type == Type::V2F32;
  switch (opcode) {
    case Generic::Add:
    case Generic::UAddSat: return Op::VPkAddU16;
    case Generic::SAddSat: return Op::VPkAddI16;
    case Generic::USubSat: return Op::VPkSubU16;
    case Generic::Sub:
    case Generic::SSubSat: return Op::VPkSubI16;
    case Generic::Mul: return Op::VPkMulLoU16;
    case Generic::Shl: return Op::VPkLshlrevB16;
    case Generic::LShr: return Op::VPkLshrrevB16;
    case Generic::AShr: return Op::VPkAshrrevI16;
    case Generic::SMin: return Op::VPkMinI16;
    case Generic::SMax: return Op::VPkMaxI16;
    case Generic::UMin: return Op::VPkMinU16;
    case Generic::UMax: return Op::VPkMaxU16;
    case Generic::FAdd:
    case Generic::FSub: return isSingle ? Op::VPkAddF32 : Op::VPkAddF16;
    case Generic::FMul: return isSingle ? Op::VPkMulF32 : Op::VPkMulF16;
    case Generic::Fma: return isSingle ? Op::VPkFmaF32 : Op::VPkFmaF16;
    case Generic::FMin: return isSingle ? Op::None : Op::VPkMinF16;
    case Generic::FMax:
    case Generic::FCanonicalize: return isSingle ? Op::None : Op::VPkMaxF16;
    default: SWELL_UNREACHABLE("a packed operation that legalisation should have split");
  }
}

void selectSignChange(Selector& selector, const Inst& inst) {
  const uint32_t signs = inst.type == Type::V2F32 ? 0x80000000 : 0x80008000;
  const bool negates = inst.is(Generic::FNeg);
  SmallVector<Operand, 2> changed;
  for (unsigned at = 0; at < inst.result().dwords; ++at) {
    const Operand x = selector.resolve(inst.source(0).part(at)), bits = Operand::c32(negates ? signs : ~signs);
    changed.push_back(selector.isVector(x) ? selector.valu(negates ? Op::VXorB32 : Op::VAndB32, {bits, x})
                                           : selector.salu(negates ? Op::SXorB32 : Op::SAndB32, {x, bits}));
  }
  changed.size() == 1 ? selector.copy(inst.result(), changed[0]) : selector.pack(inst.result(), changed);
}

void packScalarHalves(Selector& selector, const Inst& inst, Operand low, Operand high) {
  constexpr Op kByHalves[2][2] = {{Op::SPackLlB32B16, Op::SPackLhB32B16}, {Op::SPackHlB32B16, Op::SPackHhB32B16}};
  if (!hasOp(selector.target, kByHalves[isHigh(low)][isHigh(high)])) low = inst.source(0);
  if (const Op op = kByHalves[isHigh(low)][isHigh(high)]; hasOp(selector.target, op)) {
    selector.salu(op, inst.results(), {low.withMods(0), high.withMods(0)});
  } else {
    selector.salu(Op::SOrB32, inst.results(),
                  {selector.salu(Op::SAndB32, {inst.source(0), Operand::c32(0xffff)}),
                   selector.salu(Op::SLshlB32, {inst.source(1), Operand::c32(16)})});
  }
}

/// The float that `half` was rounded from, if `op` rounds in the same way; else Off.
Operand floatRoundedBy(const Selector& selector, const Operand& half, Op op) {
  const Inst* const inst = selector.isLocal(half) ? selector.producer(half) : nullptr;
  if (!inst) return Operand::off();
  const bool isSame =
      op == Op::VCvtPkF16F32
          ? inst->is(Generic::FConvert) && inst->type == Type::F16 && sourceTypeOf(*inst) == Type::F32
          : inst->is(Generic::Intrinsic) && intrinsicOf(*inst) == Intrinsic::VectorAlu && hardwareOp(*inst) == op;
  return isSame ? withFloatMods(selector, inst->source(0), Type::F32) : Operand::off();
}

bool roundTwoAtOnce(Selector& selector, const Inst& pack) {
  for (const Op op : {Op::VCvtPkF16F32, Op::VCvtPkBf16F32}) {
    if (!hasOp(selector.target, op)) continue;
    const Operand low = floatRoundedBy(selector, pack.source(0), op),
                  high = floatRoundedBy(selector, pack.source(1), op);
    if (low.isOff() || high.isOff()) continue;
    selector.valu(op, pack.results(), {low, high});
    return true;
  }
  return false;
}

void packHalves(Selector& selector, const Inst& inst) {
  if (inst.source(1).isUndef()) return selector.copy(inst.result(), inst.source(0));
  if (roundTwoAtOnce(selector, inst)) return;
  const Operand low = halfOf(selector, inst.source(0)), high = halfOf(selector, inst.source(1));
  if (!selector.isVector(inst.result())) return packScalarHalves(selector, inst, low, high);
  const auto emit = [&](Op op, Operands sources) { selector.valu(op, inst.results(), sources); };
  const Operand lower = low.withMods(0), upper = high.withMods(0), sixteen = Operand::c32(16);
  if ((low.isUndef() || low.isConstant(0)) && !isHigh(high)) return emit(Op::VLshlrevB32, {sixteen, upper});
  if (high.isConstant(0))
    return isHigh(low) ? emit(Op::VLshrrevB32, {sixteen, lower}) : emit(Op::VAndB32, {Operand::c32(0xffff), lower});
  const auto isShiftedByte = [&](const Operand& half) {
    return selector.foldable(half, Generic::Shl) || selector.foldable(half, Generic::ExtractU) ||
           selector.foldable(half, Generic::And) || selector.foldable(half, Generic::Permute);
  };
  if ((isShiftedByte(lower) || isShiftedByte(upper)) && fusePermutation(selector, inst)) return;
  if (isHigh(low) && !isHigh(high)) return emit(Op::VAlignbitB32, {upper, lower, sixteen});
  emit(Op::VPermB32,
       {upper, lower, Operand::c32((isHigh(high) ? 0x07060000 : 0x05040000) | (isHigh(low) ? 0x0302 : 0x0100))});
}
}  // namespace

void selectPacked(Selector& selector, const Inst& inst) {
  const Generic opcode = inst.generic();
  if (opcode == Generic::PackHalves) return packHalves(selector, inst);
  if (opcode == Generic::FNeg || opcode == Generic::FAbs) return selectSignChange(selector, inst);
  if (isBitwise(opcode)) return selectVectorInteger(selector, inst);
  const Inst* product = nullptr;
  for (unsigned side = 0; side < 2 && opcode == Generic::Add && !product; ++side)
    if (selector.isLocal(inst.source(side)) && selector.hasOneUse(inst.source(side)))
      product = selector.pairProducer(inst.source(side), Generic::Mul, inst.type);

  SmallVector<Operand, 3> sources;
  const auto take = [&](const Operand& source) { sources.push_back(packedSource(selector, source, inst.type)); };
  for (const Operand& source : (product ? *product : inst).sources()) take(source);
  if (product) take(inst.source(inst.source(0) == product->result()));
  if (opcode == Generic::FCanonicalize) sources.push_back(sources[0]);
  if (opcode == Generic::FSub) sources[1].mods ^= kBothNegated;
  if (isShift(opcode)) std::swap(sources[0], sources[1]);
  Modifiers mods;
  mods.clamp = saturates(opcode);
  selector.valu(product ? Op::VPkMadU16 : packedOp(opcode, inst.type), inst.results(), sources, mods);
}
}  // namespace swell
