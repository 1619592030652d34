#include "isa/chip_quirks.h"
#include "sim/semantics/handlers.h"
#include "sim/semantics/lane_operands.h"

namespace swell::sim {
namespace {
const LaneOperation* findOperation(Op op) {
  const OpInfo& row = info(op);
  if (row.isScalarAlu() && row.latency != Latency::ScalarFloat && !isFloat(row.sources[0].type) &&
      !isFloat(row.results[0].type))
    return nullptr;
  if (row.has(Trait::Compare)) return findCompare(row);
  for (const auto table :
       {integerOperations(), floatOperations(), conversionOperations(), divisionOperations(), dotOperations()})
    for (const LaneOperation& operation : table)
      for (unsigned index = 0; index < operation.ops.count; ++index)
        if (operation.ops.ops[index] == op) return &operation;
  return nullptr;
}

/// v_mqsad_u32_u8 is four masked sums, each of a window that lies one byte further into the first source.
void runSlidingSums(Wave& wave, const Step& step) {
  Lanes lanes{.count = wave.laneCount, .context = {.clamps = step.inst.mods.clamp}};
  const MachineOperand* const sources = step.inst.sources;
  Row windows[4], reference, sums[4];
  for (unsigned lane = 0; lane < wave.laneCount; ++lane) {
    reference[lane] = static_cast<uint32_t>(wave.laneValue(sources[1], lane));
    for (unsigned part = 0; part < 4; ++part) {
      windows[part][lane] = static_cast<uint32_t>(wave.laneValue(sources[0], lane) >> 8 * part);
      sums[part][lane] = wave.row(sources[2].reg + part)[lane];
    }
  }
  for (unsigned part = 0; part < 4; ++part) {
    lanes.low[0] = windows[part].lanes;
    lanes.low[1] = reference.lanes;
    lanes.low[2] = sums[part].lanes;
    step.operations[0]->compute(lanes);
    for (const unsigned lane : LanesOf(wave.exec()))
      wave.row(step.inst.results[0].reg + part)[lane] = lanes.resultLow[lane];
  }
}

/// Makes an operand name one of its two elements.
void selectElement(MachineOperand& operand, bool isUpper, bool hasDwordElements) {
  if (!hasDwordElements) {
    if (isUpper) operand.mods |= OperandMod::High;
    return;
  }
  operand.dwords = 1;
  if (operand.kind == MachineOperand::Kind::Register) operand.reg = operand.reg + isUpper;
  operand.constant = static_cast<uint32_t>(operand.constant >> 32 * isUpper);
}

/// The instruction that computes one element of a packed one.
MachineInst elementOf(MachineInst inst, bool isUpper) {
  const OpInfo& row = info(inst.op);
  const bool hasDwordElements = inst.results[0].dwords == 2;
  if (inst.op == Op::VPkMovB32) {  // each result comes from a source of its own, by op_sel
    inst.sources[0] = inst.sources[isUpper];
    inst.sources[0].mods = inst.sources[0].mods & OperandMod::High ? OperandMod::High | OperandMod::HighFromHigh : 0;
  }
  for (MachineOperand& source : std::span(inst.sources, inst.sourceCount)) {
    const unsigned mods = row.has(Trait::Packed) ? source.mods : unsigned{OperandMod::HighFromHigh};
    source.mods = mods & (isUpper ? OperandMod::NegHigh : OperandMod::Neg) ? OperandMod::Neg : 0;
    selectElement(source, mods & (isUpper ? OperandMod::HighFromHigh : OperandMod::High), hasDwordElements);
  }
  inst.results[0].mods = 0;
  selectElement(inst.results[0], isUpper, hasDwordElements);
  return inst;
}

/// The manuals disagree on v_dot2_f32_f16, for which op_sel is taken to work.
void repeatInlineFactors(MachineInst& inst, const Target& target) {
  for (unsigned place = 0; place < 2 && inst.op != Op::VDot2F32F16; ++place) {
    MachineOperand& factor = inst.sources[place];
    const bool isInline = factor.kind == MachineOperand::Kind::Constant && !factor.isLiteral;
    if (isInline && repeatsInlineConstant(inst.op, place, target))
      factor.constant = (factor.constant & 0xffff) * 0x10001;
  }
}

void spellOutImplicitOperands(MachineInst& inst, const Target& target) {
  if (info(inst.op).has(Trait::ReadsVcc))
    inst.sources[inst.sourceCount++] = {
        .kind = MachineOperand::Kind::Register, .dwords = uint8_t(target.maskDwords()), .reg = Reg::Vcc};
  if (inst.op == Op::VFmaMixhiF16) inst.results[0].mods |= OperandMod::High;
  // On the addend of a dot product of 8-bit floats, neg_hi stands for abs.
  const bool addsToByteFloats = info(inst.op).has(Trait::Dot) && info(inst.op).sources[0].type == OperandType::B32 &&
                                info(inst.op).sources[2].type == OperandType::F32;
  if (addsToByteFloats && inst.sources[2].mods & OperandMod::NegHigh) inst.sources[2].mods |= OperandMod::Abs;
  if (inst.op == Op::SCvtHiF32F16) inst.sources[0].mods |= OperandMod::High;
}
}  // namespace

Handler prepareLaneOperation(Step& step, const Target& target) {
  if (step.info->unit == Unit::Control) return nullptr;
  step.operations[0] = findOperation(step.inst.op);
  step.operations[1] = step.hasSecond ? findOperation(step.second.op) : step.operations[0];
  if (!step.operations[0] || !step.operations[1]) return nullptr;
  if (step.is(Op::VMqsadU32U8)) return runSlidingSums;
  spellOutImplicitOperands(step.inst, target);
  repeatInlineFactors(step.inst, target);
  if (step.hasSecond) repeatInlineFactors(step.second, target);
  if ((step.info->has(Trait::Packed) && !step.info->has(Trait::Dot)) || step.is(Op::VPkFmacF16)) {
    step.second = elementOf(step.inst, true);
    step.inst = elementOf(step.inst, false);
    step.hasSecond = true;
  }
  if (const Handler plain = preparePlainOperation(step, target)) return plain;
  return evaluatingHandler(step);
}
}  // namespace swell::sim
