#include <algorithm>
#include "gcn/select/rules.h"
#include "ir/operand_rules.h"

namespace swell {
namespace {
/// outer(inner(a, b), c)  ->  fused a, b, c
struct Fusion {
  Generic outer, inner;
  Op fused;
};
constexpr Fusion kFusions[] = {
    {Generic::Add, Generic::MulU24, Op::VMadU32U24}, {Generic::Add, Generic::MulS24, Op::VMadI32I24},
    {Generic::Add, Generic::Shl, Op::VLshlAddU32},   {Generic::Add, Generic::Add, Op::VAdd3U32},
    {Generic::Add, Generic::Xor, Op::VXadU32},       {Generic::Shl, Generic::Add, Op::VAddLshlU32},
    {Generic::Or, Generic::Shl, Op::VLshlOrB32},     {Generic::Or, Generic::And, Op::VAndOrB32},
    {Generic::Or, Generic::Or, Op::VOr3B32},         {Generic::Xor, Generic::Xor, Op::VXor3B32},
    {Generic::SMin, Generic::SMin, Op::VMin3I32},    {Generic::SMax, Generic::SMax, Op::VMax3I32},
    {Generic::UMin, Generic::UMin, Op::VMin3U32},    {Generic::UMax, Generic::UMax, Op::VMax3U32},
    {Generic::SMin, Generic::SMax, Op::VMaxminI32},  {Generic::SMax, Generic::SMin, Op::VMinmaxI32},
    {Generic::UMin, Generic::UMax, Op::VMaxminU32},  {Generic::UMax, Generic::UMin, Op::VMinmaxU32},
};

/// An Or of disjoint bits is an Add too.
bool actsAs(const Inst& inst, Generic opcode) {
  return inst.is(opcode) || (opcode == Generic::Add && inst.is(Generic::Or) && inst.has(InstFlag::Disjoint));
}

/// The producer of `operand` if folding it saves an instruction.
const Inst* foldableInteger(const Selector& selector, const Operand& operand) {
  if (!selector.isLocal(operand) || !selector.hasOneUse(operand)) return nullptr;
  const Inst* const inner = selector.producer(operand);
  return inner && inner->type == Type::I32 ? inner : nullptr;
}

bool emitIfDirect(Selector& selector, Op op, const Inst& replaced, Operands sources) {
  if (!hasOp(selector.target, op) || !selector.takesDirectly(op, sources)) return false;
  selector.valu(op, replaced.results(), sources);
  return true;
}

unsigned applyBitwise(const Inst& inst, unsigned a, unsigned b) {
  if (inst.is(Generic::And)) return a & b;
  return inst.is(Generic::Or) ? a | b : a ^ b;
}

bool isTwoInputLogic(const Inst* inst) {
  return inst && (inst->is(Generic::And) || inst->is(Generic::Or) || inst->is(Generic::Xor));
}

/// Any bitwise operation on the result of another  ->  v_bitop3
bool fuseLogic(Selector& selector, const Inst& outer, const Inst* inner, const Operand& third) {
  if (!isTwoInputLogic(&outer) || !isTwoInputLogic(inner)) return false;
  if (!emitIfDirect(selector, Op::VBitop3B32, outer, {inner->source(0), inner->source(1), third})) return false;
  const auto isFused = [](const Inst* inst) { return inst->is(Op::VBitop3B32); };
  Inst* const fused = *std::find_if(selector.emitted.rbegin(), selector.emitted.rend(), isFused);
  fused->mods.truthTable = applyBitwise(outer, applyBitwise(*inner, 0xf0, 0xcc), 0xaa);
  return true;
}

bool fuseThree(Selector& selector, const Inst& inst) {
  const Inst* const inners[2] = {foldableInteger(selector, inst.source(0)),
                                 inst.is(Generic::Shl) ? nullptr : foldableInteger(selector, inst.source(1))};
  if (!inners[0] && !inners[1]) return false;
  for (const Fusion& fusion : kFusions) {
    if (!actsAs(inst, fusion.outer)) continue;
    for (const unsigned side : {0U, 1U}) {
      const Inst* const inner = inners[side];
      if (inner && actsAs(*inner, fusion.inner) &&
          emitIfDirect(selector, fusion.fused, inst, {inner->source(0), inner->source(1), inst.source(1 - side)}))
        return true;
    }
  }
  return fuseLogic(selector, inst, inners[0], inst.source(1)) || fuseLogic(selector, inst, inners[1], inst.source(0));
}

/// min(max(x, low), high)  ->  v_med3 x, low, high, and the other way round, for constants in order
bool fuseClamp(Selector& selector, const Inst& inst) {
  const bool isSigned = inst.is(Generic::SMin) || inst.is(Generic::SMax);
  const bool isMin = inst.is(Generic::SMin) || inst.is(Generic::UMin);
  const Generic opposite = isSigned ? (isMin ? Generic::SMax : Generic::SMin) : (isMin ? Generic::UMax : Generic::UMin);
  const Inst* const inner = selector.foldable(inst.source(0), opposite);
  if (!inner || !inner->source(1).isConstant() || !inst.source(1).isConstant()) return false;
  const Operand low = (isMin ? *inner : inst).source(1), high = (isMin ? inst : *inner).source(1);
  if (isSigned ? int32_t(low.bits) > int32_t(high.bits) : low.bits > high.bits) return false;
  return emitIfDirect(selector, isSigned ? Op::VMed3I32 : Op::VMed3U32, inst, {inner->source(0), low, high});
}

/// x + (c ? 1 : 0)  ->  v_addc x, 0, c, and likewise for -1 and for Sub
bool fuseCarry(Selector& selector, const Inst& inst) {
  for (unsigned side = inst.is(Generic::Sub); side < 2; ++side) {
    const Inst* const select = selector.foldable(inst.source(side), Generic::Select);
    if (!select || !select->source(2).isConstant(0)) continue;
    const bool isOne = select->source(1).isConstant(1);
    if (!isOne && !select->source(1).isConstant(UINT32_MAX)) continue;
    const Operand other = inst.source(1 - side);
    const Inst* const sum = isOne && inst.is(Generic::Add) ? selector.foldable(other, Generic::Add) : nullptr;
    const Operand carry = selector.mask(select->source(0));
    if (sum && emitIfDirect(selector, Op::VAddcU32, inst, {sum->source(0), sum->source(1), carry})) return true;
    const Op op = isOne == inst.is(Generic::Add) ? Op::VAddcU32 : Op::VSubbrevU32;
    if (emitIfDirect(selector, op, inst, {Operand::c32(0), other, carry})) return true;
  }
  return false;
}

/// a * b + c  ->  the low half of v_mad_u64_u32, and popcount(a) + c  ->  v_bcnt a, c
bool fuseIntoAdd(Selector& selector, const Inst& add) {
  for (const unsigned side : {0U, 1U}) {
    const Inst* const inner = foldableInteger(selector, add.source(side));
    const Operand addend = add.source(1 - side);
    if (inner && inner->is(Generic::PopCount) &&
        emitIfDirect(selector, Op::VBcntU32B32, add, {inner->source(0), addend}))
      return true;
    if (!inner || !inner->is(Generic::Mul) || !selector.isVector(inner->result()) ||
        !selector.takesDirectly(Op::VMadU32U24, {inner->source(0), inner->source(1), addend}))
      continue;
    Operand wide = Operand::c64(static_cast<uint64_t>(int64_t{int32_t(addend.bits)}));
    if (addend.isConstant() && needsLiteral(wide, info(Op::VMadU64U32).sources[2], selector.target)) continue;
    if (!addend.isConstant()) {
      wide = selector.isVector(addend) ? selector.newVector(2) : selector.newScalar(2);
      selector.pack(wide, {addend, Operand::undef(1)});
    }
    selector.copy(add.result(), selector.valu(Op::VMadU64U32, {inner->source(0), inner->source(1), wide}).low());
    return true;
  }
  return false;
}

/// The x of ~x.
const Operand* invertedSource(const Selector& selector, const Operand& operand) {
  const Inst* const inverse = selector.producer(operand, Generic::Xor);
  return inverse && inverse->source(1).isConstant(UINT32_MAX) ? &inverse->source(0) : nullptr;
}

/// (m & a) | (~m & b)  and  ((a ^ b) & m) ^ b  ->  v_bfi m, a, b
bool fuseBitInsert(Selector& selector, const Inst& inst) {
  for (const unsigned side : {0U, 1U}) {
    const Inst* const masked = selector.foldable(inst.source(side), Generic::And);
    if (!masked) continue;
    const Operand other = inst.source(1 - side);
    const Inst* const rest = inst.is(Generic::Or) ? selector.foldable(other, Generic::And) : nullptr;
    for (const unsigned maskSide : {1U, 0U}) {
      const Operand mask = masked->source(maskSide), chosen = masked->source(1 - maskSide);
      const Inst* const mixed = inst.is(Generic::Xor) ? selector.foldable(chosen, Generic::Xor) : nullptr;
      for (const unsigned at : {1U, 0U}) {
        if (mixed && mixed->source(at) == other &&
            emitIfDirect(selector, Op::VBfiB32, inst, {mask, mixed->source(1 - at), other}))
          return true;
        if (!rest) continue;
        const Operand* const plain = invertedSource(selector, rest->source(at));
        const bool isOpposite =
            mask.isConstant() ? rest->source(at).isConstant(~mask.bits & UINT32_MAX) : plain && *plain == mask;
        if (isOpposite && emitIfDirect(selector, Op::VBfiB32, inst, {mask, chosen, rest->source(1 - at)})) return true;
      }
    }
  }
  return false;
}

/// ~m & x  ->  v_bfi m, 0, x,  and  ~m | x  ->  v_bfi m, x, -1
bool fuseNot(Selector& selector, const Inst& inst) {
  for (const unsigned side : {0U, 1U}) {
    const Operand inverse = inst.source(side), other = inst.source(1 - side);
    const Operand* const mask = foldableInteger(selector, inverse) ? invertedSource(selector, inverse) : nullptr;
    const bool isAnd = inst.is(Generic::And);
    if (mask && emitIfDirect(selector, Op::VBfiB32, inst,
                             {*mask, isAnd ? Operand::c32(0) : other, isAnd ? other : Operand::c32(UINT32_MAX)}))
      return true;
  }
  return false;
}

/// (x >> n) & (2^w - 1)  ->  v_bfe_u32 x, n, w
bool fuseBitField(Selector& selector, const Inst& inst) {
  const Inst* const shift = selector.foldable(inst.source(0), Generic::LShr);
  const uint64_t mask = inst.source(1).bits;
  if (!shift || !inst.source(1).isConstant() || (mask & (mask + 1)) || mask == UINT32_MAX) return false;
  return emitIfDirect(selector, Op::VBfeU32, inst,
                      {shift->source(0), shift->source(1), Operand::c32(__builtin_popcountll(mask))});
}

bool fuse(Selector& selector, const Inst& inst) {
  switch (inst.generic()) {
    case Generic::Add: return fuseCarry(selector, inst) || fuseThree(selector, inst) || fuseIntoAdd(selector, inst);
    case Generic::Sub: return fuseCarry(selector, inst);
    case Generic::And: return fuseBitField(selector, inst) || fuseNot(selector, inst);
    case Generic::Or: return fuseBitInsert(selector, inst) || fuseThree(selector, inst) || fuseNot(selector, inst);
    case Generic::Xor: return fuseBitInsert(selector, inst) || fuseThree(selector, inst);
    case Generic::Shl: return fuseThree(selector, inst);
    case Generic::Permute: return fusePermutation(selector, inst);
    case Generic::SMin:
    case Generic::SMax:
    case Generic::UMin:
    case Generic::UMax: return fuseClamp(selector, inst) || fuseThree(selector, inst);
    default: return false;
  }
}

Op addOp(const Target& target) { return hasOp(target, Op::VAddU32) ? Op::VAddU32 : Op::VAddCoU32; }
Op subOp(const Target& target) { return hasOp(target, Op::VSubU32) ? Op::VSubU32 : Op::VSubCoU32; }

/// Where the target cannot clamp a signed sum, the second operand is bounded so that the sum cannot overflow.
void expandSignedSaturation(Selector& selector, const Inst& inst) {
  const bool isAdd = inst.is(Generic::SAddSat);
  const Op sub = subOp(selector.target);
  const Operand a = inst.source(0), pivot = Operand::c32(isAdd ? 0 : UINT32_MAX);
  const Operand least = Operand::c32(0x80000000), most = Operand::c32(0x7fffffff);
  const Operand below = selector.valu(Op::VMinI32, {a, pivot}), above = selector.valu(Op::VMaxI32, {a, pivot});
  const Operand low = isAdd ? selector.valu(sub, {least, below}) : selector.valu(sub, {above, most});
  const Operand high = isAdd ? selector.valu(sub, {most, above}) : selector.valu(sub, {below, least});
  const Operand bounded = selector.valu(Op::VMed3I32, {inst.source(1), low, high});
  selector.valu(isAdd ? addOp(selector.target) : sub, inst.results(), {a, bounded});
}

void selectSaturating(Selector& selector, const Inst& inst) {
  const Target& target = selector.target;
  Op op = inst.is(Generic::SAddSat) ? Op::VAddI32 : Op::VSubI32;
  if (inst.is(Generic::UAddSat)) op = addOp(target);
  if (inst.is(Generic::USubSat)) op = subOp(target);
  if (!hasOp(target, op)) return expandSignedSaturation(selector, inst);
  Modifiers mods;
  mods.clamp = true;
  selector.valu(op, inst.results(), inst.sources(), mods);
}

Op plainOp(Generic opcode, const Target& target) {
  switch (opcode) {
    case Generic::Add: return addOp(target);
    case Generic::Sub: return subOp(target);
    case Generic::Mul: return Op::VMulLoU32;
    case Generic::MulU24: return Op::VMulU32U24;
    case Generic::MulS24: return Op::VMulI32I24;
    case Generic::And: return Op::VAndB32;
    case Generic::Or: return Op::VOrB32;
    case Generic::Xor: return Op::VXorB32;
    case Generic::SMin: return Op::VMinI32;
    case Generic::SMax: return Op::VMaxI32;
    case Generic::UMin: return Op::VMinU32;
    case Generic::UMax: return Op::VMaxU32;
    case Generic::MulHighU: return Op::VMulHiU32;
    case Generic::MulHighS: return Op::VMulHiI32;
    case Generic::ExtractU: return Op::VBfeU32;
    case Generic::ExtractS: return Op::VBfeI32;
    case Generic::FunnelRight: return Op::VAlignbitB32;
    case Generic::Permute: return Op::VPermB32;
    case Generic::LeadingZeros: return Op::VFfbhU32;
    case Generic::TrailingZeros: return Op::VFfblB32;
    case Generic::BitReverse: return Op::VBfrevB32;
    default: SWELL_UNREACHABLE("an integer operation that legalisation should have expanded");
  }
}
}  // namespace

void selectVectorInteger(Selector& selector, const Inst& inst) {
  if (fuse(selector, inst)) return;
  const auto emit = [&](Op op, Operands sources) { emitWithSubdwords(selector, op, inst.results(), sources); };
  const Operand x = inst.source(0);
  switch (inst.generic()) {
    case Generic::Shl: return emit(Op::VLshlrevB32, {inst.source(1), x});
    case Generic::LShr: return emit(Op::VLshrrevB32, {inst.source(1), x});
    case Generic::AShr: return emit(Op::VAshrrevI32, {inst.source(1), x});
    case Generic::Abs: return emit(Op::VMaxI32, {x, selector.valu(subOp(selector.target), {Operand::c32(0), x})});
    case Generic::PopCount: return emit(Op::VBcntU32B32, {x, Operand::c32(0)});
    case Generic::UAddSat:
    case Generic::USubSat:
    case Generic::SAddSat:
    case Generic::SSubSat: return selectSaturating(selector, inst);
    case Generic::Xor:
      if (inst.source(1).isConstant(UINT32_MAX)) return emit(Op::VNotB32, {x});
      break;
    default: break;
  }
  emit(plainOp(inst.generic(), selector.target), inst.sources());
}
}  // namespace swell
