#include "gcn/select/rules.h"
#include "ir/operand_rules.h"

namespace swell {
namespace {
/// Bits of a register that a shift, a mask or an extraction leaves at the bottom of its result.
struct BitField {
  Operand whole;
  unsigned first = 0, width = 32;
  bool isSigned = false;
};

BitField bitFieldOf(const Selector& selector, const Operand& operand) {
  const Inst* const inst = selector.producer(operand);
  if (!inst || inst->type != Type::I32 || inst->sourceCount < 2 || !inst->source(1).isConstant()) return {operand};
  const auto constant = static_cast<uint32_t>(inst->source(1).bits);
  switch (inst->generic()) {
    case Generic::LShr:
    case Generic::AShr: return {inst->source(0), constant & 31, 32 - (constant & 31), inst->is(Generic::AShr)};
    case Generic::ExtractU:
    case Generic::ExtractS:
      return {inst->source(0), constant, static_cast<unsigned>(inst->source(2).bits), inst->is(Generic::ExtractS)};
    case Generic::And:
      if (constant == 0xff || constant == 0xffff) return {inst->source(0), 0, constant == 0xff ? 8U : 16U};
      return {operand};
    default: return {operand};
  }
}

/// Replaces `source` by the register that it is a byte or a half of, if that saves an instruction.
SdwaSelect takeSubdword(const Selector& selector, Operand& source, OperandType type) {
  if (is16Bit(type)) {
    const Operand half = halfOf(selector, source.withMods(0));
    if (!(half.mods & OperandMod::High)) return SdwaSelect::Dword;
    source = half.withMods(source.mods);
    return SdwaSelect::Word1;
  }
  if (isFloat(type) || source.mods || !selector.isLocal(source) || !selector.hasOneUse(source))
    return SdwaSelect::Dword;
  const BitField field = bitFieldOf(selector, source);
  if ((field.width != 8 && field.width != 16) || field.first % field.width) return SdwaSelect::Dword;
  source = field.whole.withMods(field.isSigned ? OperandMod::Sext : 0);
  return static_cast<SdwaSelect>(field.width == 8 ? field.first / 8 : 4 + field.first / 16);
}

Inst* emitSdwa(Selector& selector, Op op, Operands results, Operands sources, Modifiers mods) {
  const OpInfo& row = info(op);
  const Target& target = selector.target;
  // A carry, and on gfx803 a compare's result, could only be VCC.
  if (!hasEncoding(op, Encoding::Sdwa, target) || row.resultCount != 1 || sources.size() > 2 || mods.omod ||
      (row.has(Trait::Compare) && !target.hasScalarSdwa))
    return nullptr;
  Operand picked[2];
  SdwaSelect selects[2] = {SdwaSelect::Dword, SdwaSelect::Dword};
  for (unsigned place = 0; place < sources.size(); ++place) {
    picked[place] = sources[place];
    selects[place] = takeSubdword(selector, picked[place], row.sources[place].type);
  }
  const std::span<const Operand> chosen(picked, sources.size());
  if ((selects[0] == SdwaSelect::Dword && selects[1] == SdwaSelect::Dword) ||
      !acceptsSources(selector.function, op, Encoding::Sdwa, chosen, target))
    return nullptr;
  mods.sdwa = {SdwaSelect::Dword, selects[0], selects[1], 0};
  return selector.valu(op, results, chosen, mods, Encoding::Sdwa);
}
}  // namespace

Operand halfOf(const Selector& selector, Operand operand) {
  const BitField field = bitFieldOf(selector, operand);
  if (field.width < 16 || field.first % 16 || !field.whole.isValue()) return operand;
  return field.whole.withMods(field.first ? OperandMod::High : 0);
}

Operand withFloatMods(const Selector& selector, Operand operand, Type type) {
  constexpr unsigned kMostLevels = 3;
  unsigned mods = 0;
  for (unsigned level = 0; level < kMostLevels; ++level) {
    const Inst* const inst = selector.producer(operand);
    if (!inst || inst->type != type || !(inst->is(Generic::FNeg) || inst->is(Generic::FAbs))) break;
    if (inst->is(Generic::FAbs)) mods |= OperandMod::Abs;
    if (!(mods & OperandMod::Abs)) mods ^= OperandMod::Neg;
    operand = inst->source(0);
  }
  return operand.withMods(mods);
}

Inst* emitWithSubdwords(Selector& selector, Op op, Operands results, Operands sources, const Modifiers& mods) {
  const OpInfo& row = info(op);
  if ((is16Bit(row.sources[0].type) || is16Bit(row.sources[1].type)) && hasOpSel(op, selector.target)) {
    SmallVector<Operand, 4> picked;
    for (const Operand& source : sources) {
      const Operand half = is16Bit(row.sources[picked.size()].type) ? halfOf(selector, source.withMods(0)) : source;
      picked.push_back(half.withMods(half.mods | source.mods));
    }
    return selector.valu(op, results, picked, mods);
  }
  Inst* const sdwa = selector.target.hasSdwa ? emitSdwa(selector, op, results, sources, mods) : nullptr;
  return sdwa ? sdwa : selector.valu(op, results, sources, mods);
}
}  // namespace swell
