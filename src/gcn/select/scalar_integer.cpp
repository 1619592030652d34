#include "gcn/select/rules.h"

namespace swell {
namespace {
/// (x << n) + y  ->  s_lshlN_add_u32 x, y
bool fuseShiftIntoAdd(Selector& selector, const Inst& add) {
  constexpr Op kByAmount[] = {Op::SLshl1AddU32, Op::SLshl2AddU32, Op::SLshl3AddU32, Op::SLshl4AddU32};
  if (!hasOp(selector.target, kByAmount[0])) return false;
  for (const unsigned side : {0U, 1U}) {
    const Inst* const shift = selector.foldable(add.source(side), Generic::Shl);
    if (!shift || !shift->source(1).isConstant() || shift->source(1).bits - 1 >= 4) continue;
    selector.salu(kByAmount[shift->source(1).bits - 1], add.results(), {shift->source(0), add.source(1 - side)});
    return true;
  }
  return false;
}

/// x & ~y  ->  s_andn2_b32 x, y, and likewise for Or
bool fuseNot(Selector& selector, const Inst& inst, Op fused) {
  for (const unsigned side : {1U, 0U}) {
    const Inst* const inverse = selector.foldable(inst.source(side), Generic::Xor);
    if (!inverse || !inverse->source(1).isConstant(UINT32_MAX)) continue;
    selector.salu(fused, inst.results(), {inst.source(1 - side), inverse->source(0)});
    return true;
  }
  return false;
}

void selectExtract(Selector& selector, const Inst& inst) {
  const bool isSigned = inst.is(Generic::ExtractS);
  const auto first = static_cast<uint32_t>(inst.source(1).bits), width = static_cast<uint32_t>(inst.source(2).bits);
  if (isSigned && first == 0 && (width == 8 || width == 16)) {
    selector.salu(width == 8 ? Op::SSextI32I8 : Op::SSextI32I16, inst.results(), {inst.source(0)});
  } else {
    selector.salu(isSigned ? Op::SBfeI32 : Op::SBfeU32, inst.results(),
                  {inst.source(0), Operand::c32(width << 16 | first)});
  }
}

void selectFunnel(Selector& selector, const Inst& inst) {
  const Operand both = selector.newScalar(2), amount = inst.source(2);
  selector.pack(both, {inst.source(1), inst.source(0)});
  const Operand bounded =
      amount.isConstant() ? Operand::c32(amount.bits & 31) : selector.salu(Op::SAndB32, {amount, Operand::c32(31)});
  selector.copy(inst.result(), selector.salu(Op::SLshrB64, {both, bounded}).low());
}

Op plainOp(Generic opcode) {
  switch (opcode) {
    case Generic::Add: return Op::SAddI32;
    case Generic::Sub: return Op::SSubI32;
    case Generic::Mul:
    case Generic::MulU24:
    case Generic::MulS24: return Op::SMulI32;
    case Generic::And: return Op::SAndB32;
    case Generic::Or: return Op::SOrB32;
    case Generic::Xor: return Op::SXorB32;
    case Generic::Shl: return Op::SLshlB32;
    case Generic::LShr: return Op::SLshrB32;
    case Generic::AShr: return Op::SAshrI32;
    case Generic::SMin: return Op::SMinI32;
    case Generic::SMax: return Op::SMaxI32;
    case Generic::UMin: return Op::SMinU32;
    case Generic::UMax: return Op::SMaxU32;
    case Generic::Abs: return Op::SAbsI32;
    case Generic::MulHighU: return Op::SMulHiU32;
    case Generic::MulHighS: return Op::SMulHiI32;
    case Generic::LeadingZeros: return Op::SFlbitI32B32;
    case Generic::TrailingZeros: return Op::SFf1I32B32;
    case Generic::PopCount: return Op::SBcnt1I32B32;
    case Generic::BitReverse: return Op::SBrevB32;
    default: SWELL_UNREACHABLE("an integer operation that legalisation should have expanded");
  }
}
}  // namespace

void selectScalarInteger(Selector& selector, const Inst& inst) {
  const Generic opcode = inst.generic();
  if (opcode == Generic::ExtractU || opcode == Generic::ExtractS) return selectExtract(selector, inst);
  if (opcode == Generic::FunnelRight) return selectFunnel(selector, inst);
  if ((opcode == Generic::Add || inst.has(InstFlag::Disjoint)) && fuseShiftIntoAdd(selector, inst)) return;
  if (opcode == Generic::And && fuseNot(selector, inst, Op::SAndn2B32)) return;
  if (opcode == Generic::Or && fuseNot(selector, inst, Op::SOrn2B32)) return;
  if (opcode == Generic::Xor && inst.source(1).isConstant(UINT32_MAX)) {
    selector.salu(Op::SNotB32, inst.results(), {inst.source(0)});
  } else {
    selector.salu(plainOp(opcode), inst.results(), inst.sources());
  }
}
}  // namespace swell
