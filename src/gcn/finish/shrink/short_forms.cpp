#include "gcn/finish/shrink/short_forms.h"

#include <bit>
#include <utility>

#include "ir/inst.h"
#include "isa/inline_constants.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// A multiply-add, and its short forms: into the addend's register, with a literal factor, and with a literal addend.
struct MultiplyAdd {
  Op general, accumulating, literalFactor, literalAddend;
};
constexpr MultiplyAdd kMultiplyAdds[] = {
    {Op::VFmaF32, Op::VFmacF32, Op::VFmamkF32, Op::VFmaakF32},
    {Op::VFmaF64, Op::VFmacF64, Op::None, Op::None},
    {Op::VFmaF16, Op::VFmacF16, Op::VFmamkF16, Op::VFmaakF16},
    {Op::VMadF32, Op::VMacF32, Op::VMadmkF32, Op::VMadakF32},
    {Op::VMadF16, Op::VMacF16, Op::VMadmkF16, Op::VMadakF16},
    {Op::VFmaLegacyF32, Op::VFmacLegacyF32, Op::None, Op::None},
};

constexpr std::pair<Op, Op> kComparesWithImmediate[] = {
    {Op::SCmpEqI32, Op::SCmpkEqI32}, {Op::SCmpLgI32, Op::SCmpkLgI32}, {Op::SCmpGtI32, Op::SCmpkGtI32},
    {Op::SCmpGeI32, Op::SCmpkGeI32}, {Op::SCmpLtI32, Op::SCmpkLtI32}, {Op::SCmpLeI32, Op::SCmpkLeI32},
    {Op::SCmpEqU32, Op::SCmpkEqU32}, {Op::SCmpLgU32, Op::SCmpkLgU32}, {Op::SCmpGtU32, Op::SCmpkGtU32},
    {Op::SCmpGeU32, Op::SCmpkGeU32}, {Op::SCmpLtU32, Op::SCmpkLtU32}, {Op::SCmpLeU32, Op::SCmpkLeU32},
    {Op::SCmpEqU32, Op::SCmpkEqI32}, {Op::SCmpLgU32, Op::SCmpkLgI32}, {Op::SCmpEqI32, Op::SCmpkEqU32},
    {Op::SCmpLgI32, Op::SCmpkLgU32},
};

bool isInVgpr(const Operand& operand) { return operand.isReg() && isVgpr(operand.reg); }
bool isLiteral(const Operand& operand, OperandType type) {
  return operand.isConstant() && !isInlineConstant(operand.bits, type);
}
bool isAvailable(Op op, const Target& target) { return op != Op::None && hasOp(target, op); }

uint32_t reverseBits(uint32_t bits) {
  bits = (bits >> 1 & 0x55555555) | (bits & 0x55555555) << 1;
  bits = (bits >> 2 & 0x33333333) | (bits & 0x33333333) << 2;
  return __builtin_bswap32((bits >> 4 & 0x0f0f0f0f) | (bits & 0x0f0f0f0f) << 4);
}

/// Makes a move of a literal into `op` of an inline constant, if `argument` is one.
bool computeLiteral(Inst& move, Op op, uint32_t argument) {
  if (!isInlineConstant(argument, OperandType::B32)) return false;
  move.opcode = op;
  move.source(0) = Operand::c32(argument);
  return true;
}

/// What the short forms demand of every operand but the second source.
bool operandsFitShortForm(const Inst& inst, const OpInfo& row, const Target& target) {
  if (inst.mods.clamp || inst.mods.omod || inst.mods.control || inst.mods.fetchInactive) return false;
  const auto fits = [&](const Operand& operand, const OperandInfo& place) {
    if (operand.has(OperandFlag::Implicit)) return true;
    if (operand.mods) return false;
    if (place.type == OperandType::Mask) return operand.isReg(Reg::Vcc);
    // From gfx11 on, the top bit of a 16-bit operand's number picks the half.
    return !is16Bit(place.type) || !target.shortFormsNameHalves || !isInVgpr(operand) || operand.reg < vgpr(128);
  };
  const bool writesOnlyExec = row.has(Trait::WritesExec) && target.cmpxWritesOnlyExec;
  for (unsigned at = 0; at < row.resultCount && at < inst.resultCount && !writesOnlyExec; ++at)
    if (!fits(inst.result(at), row.results[at])) return false;
  for (unsigned at = 0; at < row.sourceCount; ++at)
    if (!fits(inst.source(at), row.sources[at])) return false;
  return true;
}

void shrinkMultiplyAdd(Inst& inst, const MultiplyAdd& forms, const Target& target) {
  const OperandType type = info(forms.general).sources[0].type;
  Operand factor = inst.source(0), vectorFactor = inst.source(1), addend = inst.source(2);
  if (!isInVgpr(vectorFactor)) std::swap(factor, vectorFactor);
  if (!isInVgpr(vectorFactor) && isLiteral(vectorFactor, type)) std::swap(factor, vectorFactor);
  Op op = Op::None;
  if (isInVgpr(vectorFactor) && addend.isReg(inst.result().reg)) {
    op = forms.accumulating;
    addend = addend.withFlags(OperandFlag::Tied);
  } else if (isInVgpr(vectorFactor) && isLiteral(addend, type)) {
    op = forms.literalAddend;
  } else if (isLiteral(factor, type) && isInVgpr(addend)) {
    op = forms.literalFactor;
    std::swap(factor, vectorFactor);
  }
  if (!isAvailable(op, target) || !hasEncoding(op, Encoding::Short, target)) return;
  inst.opcode = op;
  inst.encoding = Encoding::Short;
  inst.source(0) = factor;
  inst.source(1) = vectorFactor;
  inst.source(2) = addend;
}

void shrinkVectorMove(Inst& move, const Target& target) {
  // Only a plain move can be half of a dual instruction, which saves more.
  if ((target.hasDualIssue && target.waveSize == 32) || move.has(InstFlag::BundledWithPrevious)) return;
  if (!isLiteral(move.source(0), OperandType::B32)) return;
  const auto bits = static_cast<uint32_t>(move.source(0).bits);
  if (!computeLiteral(move, Op::VNotB32, ~bits)) computeLiteral(move, Op::VBfrevB32, reverseBits(bits));
}

bool fitsImmediate(const Operand& constant, OperandType field) {
  const auto bits = static_cast<uint32_t>(constant.bits);
  return bits + (field == OperandType::SignedImm16 ? 0x8000U : 0U) <= 0xffff;
}
Operand immediateOf(const Operand& constant) { return Operand::c32(constant.bits & 0xffff); }

/// `op` takes a constant and the old value of its result.
void updateInPlace(Inst& inst, Op op, Operand constant, Operand old) {
  inst.opcode = op;
  inst.source(1) = old.withFlags(OperandFlag::Tied);
  inst.source(0) = constant;
}

void shrinkScalarUpdate(Inst& inst, Operand constant, Operand old) {
  const auto bits = static_cast<uint32_t>(constant.bits);
  const bool isSccRead = inst.resultCount > 1 && !inst.result(1).has(OperandFlag::Dead);
  if (inst.is(Op::SOrB32) || inst.is(Op::SAndB32)) {
    const uint32_t changed = inst.is(Op::SOrB32) ? bits : ~bits;
    if (isSccRead || !std::has_single_bit(changed) || inst.resultCount != 2 || inst.sourceCount != 2) return;
    const Op op = inst.is(Op::SOrB32) ? Op::SBitset1B32 : Op::SBitset0B32;
    // The sources move up into the place of the SCC result.
    inst.resultCount = 1;
    return updateInPlace(inst, op, Operand::c32(static_cast<uint32_t>(std::countr_zero(changed))), old);
  }
  if (!fitsImmediate(constant, OperandType::SignedImm16) || (inst.is(Op::SAddU32) && isSccRead)) return;
  updateInPlace(inst, inst.is(Op::SMulI32) ? Op::SMulkI32 : Op::SAddkI32, immediateOf(constant), old);
}

void shrinkScalarCompare(Inst& inst, const Target& target) {
  const bool isSwapped = inst.source(0).isConstant();
  const Operand variable = inst.source(isSwapped), constant = inst.source(!isSwapped);
  if (!variable.isReg() || !isSgpr(variable.reg) || !isLiteral(constant, OperandType::B32)) return;
  const Op op = isSwapped ? info(inst.op()).commuted : inst.op();
  for (const auto& [general, withImmediate] : kComparesWithImmediate) {
    if (general != op || !hasOp(target, withImmediate) || !fitsImmediate(constant, info(withImmediate).sources[1].type))
      continue;
    inst.opcode = withImmediate;
    inst.source(0) = variable;
    inst.source(1) = immediateOf(constant);
    return;
  }
}
}  // namespace

void shrinkVectorInstruction(Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  if (row.format != Format::Valu) return;
  const bool isDpp = inst.encoding == Encoding::LongDpp16 || inst.encoding == Encoding::LongDpp8;
  if (inst.encoding == Encoding::Default && operandsFitShortForm(inst, row, target)) {
    if (hasEncoding(inst.op(), Encoding::Short, target)) {
      if (row.sourceCount < 2 || isInVgpr(inst.source(1))) {
        inst.encoding = Encoding::Short;
      } else if (isInVgpr(inst.source(0)) && isAvailable(row.commuted, target) &&
                 hasEncoding(row.commuted, Encoding::Short, target)) {
        std::swap(inst.source(0), inst.source(1));
        inst.opcode = row.commuted;
        inst.encoding = Encoding::Short;
      }
    } else if (row.has(Trait::ReadsMode)) {
      for (const MultiplyAdd& forms : kMultiplyAdds)
        if (inst.is(forms.general)) shrinkMultiplyAdd(inst, forms, target);
    }
  } else if (isDpp) {
    const Encoding shorter = inst.encoding == Encoding::LongDpp16 ? Encoding::Dpp16 : Encoding::Dpp8;
    const uint32_t control = std::exchange(inst.mods.control, 0);
    if (hasEncoding(inst.op(), shorter, target) && operandsFitShortForm(inst, row, target) &&
        (row.sourceCount < 2 || isInVgpr(inst.source(1))))
      inst.encoding = shorter;
    inst.mods.control = control;
  }
  if (inst.is(Op::VMovB32) && inst.encoding == Encoding::Short) shrinkVectorMove(inst, target);
}

void shrinkScalarInstruction(Inst& inst, const Target& target) {
  // The size of a bundle may matter, and MIR has terminator forms of only a few instructions.
  if (inst.has(InstFlag::BundledWithPrevious | InstFlag::Terminator)) return;
  switch (inst.op()) {
    case Op::SMovB32: {
      const Operand source = inst.source(0);
      if (!isLiteral(source, OperandType::B32)) return;
      if (!fitsImmediate(source, OperandType::SignedImm16)) {
        computeLiteral(inst, Op::SBrevB32, reverseBits(static_cast<uint32_t>(source.bits)));
        return;
      }
      inst.opcode = Op::SMovkI32;
      inst.source(0) = immediateOf(source);
      return;
    }
    case Op::SAddI32:
    case Op::SAddU32:
    case Op::SMulI32:
    case Op::SOrB32:
    case Op::SAndB32:
      for (unsigned at = 0; at < 2; ++at)
        if (isLiteral(inst.source(at), OperandType::B32) && inst.source(1 - at).isReg(inst.result().reg))
          return shrinkScalarUpdate(inst, inst.source(at), inst.source(1 - at));
      return;
    default:
      if (info(inst.op()).format == Format::Sopc && inst.sourceCount >= 2) shrinkScalarCompare(inst, target);
  }
}
}  // namespace swell
