#include "sim/checks/operand_rules.h"

#include "isa/chip_quirks.h"
#include "isa/inline_constants.h"
#include "isa/print.h"
#include "sim/fault.h"

namespace swell::sim {
namespace {
void checkWideProduct(const Step& step, const Target& target) {
  if (!step.is(Op::VMadU64U32) && !step.is(Op::VMadI64I32)) return;
  for (const RegisterUse& use : step.reads)
    if (use.operand < 2 && !use.isScalar() && use.overlaps(step.writes[0]))
      fault("writes {}, which it also reads; on {} that gives a wrong result", registerName(use.reg(), use.count),
            target.name);
}

void checkShiftAmount(const Step& step, const Target& target, unsigned vgprs) {
  if (!step.is(Op::VLshlrevB64) && !step.is(Op::VLshrrevB64) && !step.is(Op::VAshrrevI64)) return;
  if (vgprs && vgprs % 8 == 0 && step.inst.sources[0].reg == vgpr(vgprs - 1))
    fault("shifts by the wave's last VGPR, which on {} gives a wrong result (shift-amount-last)", target.name);
}

void checkFp8Conversion(const Step& step, const Target& target) {
  if ((step.is(Op::VCvtF32Fp8) || step.is(Op::VCvtF32Bf8)) && step.inst.encoding != Encoding::Sdwa)
    fault("is only right in the SDWA form on {} (fp8-without-sdwa)", target.name);
}

/// With op_sel_hi set, the author of the code meant the upper half of the constant, which is not what the chip reads.
void checkDotConstants(const Step& step, const Target& target) {
  if (!step.is(Op::VDot2F32Bf16)) return;
  for (const MachineOperand& factor : std::span(step.inst.sources, 2)) {
    if (factor.kind != MachineOperand::Kind::Constant || factor.isLiteral) continue;
    const bool isSameEitherWay = factor.constant == 0 || factor.constant == UINT32_MAX;
    if (!isSameEitherWay && factor.mods & (OperandMod::High | OperandMod::HighFromHigh))
      fault("has an inline factor, which {} puts in both halves whatever op_sel says (dot-inline-constant)",
            target.name);
  }
}

void checkScratchOffset(const Step& step, const Target& target) {
  const bool hasScalarAddress = step.inst.sources[1].kind == MachineOperand::Kind::Register;
  if (step.info->format == Format::Scratch && hasScalarAddress && step.inst.mods.offset < 0)
    fault("adds a negative offset to a scalar address, which on {} is a page fault", target.name);
}

void checkMatrixAddend(const Step& step, const Target& target) {
  if (step.info->format == Format::Mfma && step.inst.sources[2].kind == MachineOperand::Kind::Constant)
    fault("adds to a constant, which {} misreads", target.name);
}

void checkFloatAtomic(const Step& step, const Target& target) {
  if (step.isVectorMemory() && step.info->has(Trait::Atomic) && step.inst.resultCount &&
      isFloat(step.info->results[0].type))
    fault("asks for the old value, which a floating-point atomic of {} cannot give", target.name);
}
}  // namespace

void checkOperandRules(const Step& step, const Target& target, unsigned vgprs) {
  if (target.hasMadIntraForwardBug) checkWideProduct(step, target);
  if (target.hasShiftAmountBug) checkShiftAmount(step, target, vgprs);
  if (target.hasFp8WithoutSdwaBug) checkFp8Conversion(step, target);
  if (target.repeatsDotConstants) checkDotConstants(step, target);
  if (target.hasMatrixConstantBug) checkMatrixAddend(step, target);
  if (target.floatAtomicsLackResults) checkFloatAtomic(step, target);
  if (target.hasNegativeScratchOffsetBug) checkScratchOffset(step, target);
}
}  // namespace swell::sim
