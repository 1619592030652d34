// How LLVM spells vector ALU instructions.
#include "ir/mir/form.h"
#include "isa/chip_quirks.h"
#include "isa/op_info.h"
#include "isa/operand_shapes.h"

namespace swell {
namespace {
/// Which fields LLVM gives the 64-bit form of an instruction. They follow from the types, with exceptions.
struct LongFields {
  unsigned mods = 0;  ///< a bit for each source that has modifiers
  std::string tail;
};

struct Exception {
  char name[28];
  uint8_t mods;
  char tail[6];
};
constexpr Exception kExceptions[] = {
#include "ir/mir/long_form_exceptions.inc"
};

bool anyOperand(const OpInfo& row, bool (*holds)(OperandType)) {
  bool found = row.resultCount && holds(row.results[0].type);
  for (unsigned at = 0; at < row.sourceCount; ++at) found |= holds(row.sources[at].type);
  return found;
}

bool hasFloatSource(const OpInfo& row) {
  for (unsigned at = 0; at < row.sourceCount; ++at)
    if (row.sources[at].takes(Accepts::FloatMods)) return true;
  return false;
}

/// The sources that the 64-bit form encodes as numbers: not a mask.
unsigned dataSources(const OpInfo& row) {
  unsigned bits = 0;
  for (unsigned at = 0; at < row.sourceCount && at < 3; ++at)
    if (row.sources[at].type != OperandType::Mask) bits |= 1U << at;
  return bits;
}

bool isCompare(const OpInfo& row) { return row.has(Trait::Compare); }
bool isClassTest(const OpInfo& row) { return isCompare(row) && row.condition == Condition::Other; }

LongFields longFieldsOf(const std::string& name, const Inst& inst, const Target& target) {
  for (const Exception& exception : kExceptions)
    if (exception.name == name) return {exception.mods, exception.tail};
  const OpInfo& row = info(inst.op());
  if (row.has(Trait::Scaled) && !row.has(Trait::OpSel)) return {};
  if (row.has(Trait::Scaled)) return {picksResultByte(inst.op()) ? 7 : (1U << writtenSourceCount(row)) - 1, "z"};
  if (isClassTest(row)) return {name.ends_with("_fake16") || name.ends_with("_nosdst") ? 3U : 1U, ""};
  if (isCompare(row)) return hasFloatSource(row) ? LongFields{3, "C"} : LongFields{};
  const bool isLongOnly = !hasEncoding(inst.op(), Encoding::Short, target);
  const bool hasOpSel = isLongOnly && row.has(Trait::OpSel) && swell::hasOpSel(inst.op(), target);
  LongFields fields{hasFloatSource(row) || hasOpSel ? dataSources(row) : 0, ""};
  if (fields.mods || row.has(Trait::Clamp | Trait::Omod)) fields.tail += Slot::Clamp;
  if (row.has(Trait::Omod) || (hasFloatSource(row) && row.sourceCount == 1)) fields.tail += Slot::Omod;
  if (hasOpSel) fields.tail += Slot::Zero;
  return fields;
}

void addSources(MirForm& form, unsigned count, unsigned mods) {
  for (unsigned at = 0; at < count; ++at) {
    if (mods >> at & 1) form.slots += char(Slot::Mods0 + at);
    form.slots += char('0' + at);
  }
}

enum class MaskResults : uint8_t { LeftOut, Listed };

void addResults(MirForm& form, const Inst& inst, MaskResults masks) {
  const bool withMasks = masks == MaskResults::Listed;
  const OpInfo& row = info(inst.op());
  for (unsigned at = 0; at < row.resultCount; ++at) {
    if (!hasExplicitResult(inst, at) || (!withMasks && row.results[at].type == OperandType::Mask)) continue;
    form.slots += at ? Slot::Result1 : Slot::Result0;
    ++form.definitions;
  }
}

unsigned countWithoutMask(const OpInfo& row) {
  return row.sourceCount - (row.sourceCount && row.sources[row.sourceCount - 1].type == OperandType::Mask);
}

void describeShort(MirForm& form, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  addResults(form, inst, MaskResults::LeftOut);
  addSources(form, countWithoutMask(row), 0);

  const bool hasLongForm =
      hasEncoding(inst.op(), Encoding::Default, target) || row.has(Trait::Dot) || inst.is(Op::VPkFmacF16);
  if (hasLongForm && !inst.is(Op::VAccvgprMovB32)) form.name += "_e32";
}

void describeLong(MirForm& form, const Inst& inst, const Target& target) {
  const LongFields fields = longFieldsOf(form.name, inst, target);
  addResults(form, inst, MaskResults::Listed);
  addSources(form, info(inst.op()).sourceCount, fields.mods);
  form.slots += fields.tail;
  if (!inst.is(Op::VReadlaneB32) && !inst.is(Op::VWritelaneB32)) form.name += "_e64";
}

void describeDpp(MirForm& form, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  const bool isLong = inst.encoding == Encoding::LongDpp16 || inst.encoding == Encoding::LongDpp8;
  const bool isDpp8 = inst.encoding == Encoding::Dpp8 || inst.encoding == Encoding::LongDpp8;
  const LongFields fields = longFieldsOf(form.name, inst, target);
  addResults(form, inst, isLong ? MaskResults::Listed : MaskResults::LeftOut);
  if (!isCompare(row) && (isLong || !row.has(Trait::TiedResult))) form.slots += Slot::Old;
  if (isLong) {
    addSources(form, row.sourceCount, fields.mods);
    form.slots += fields.tail;
  } else {
    addSources(form, countWithoutMask(row), fields.mods & 3);
  }

  form.name += isLong ? "_e64_dpp" : isCompare(row) ? "_e32_dpp" : "_dpp";
  // For DPP8 LLVM has only the opcodes of each generation's encoding.
  if (isDpp8) append(form.name, "8_{}", generationName(target));
  form.slots += isDpp8 ? "XF" : "xrkn";
}

void describeSdwa(MirForm& form, const Inst& inst) {
  const OpInfo& row = info(inst.op());
  const unsigned untied = countWithoutMask(row) - row.has(Trait::TiedResult);
  addResults(form, inst, isCompare(row) ? MaskResults::Listed : MaskResults::LeftOut);
  addSources(form, countWithoutMask(row), (1U << untied) - 1);
  form.slots += Slot::Clamp;
  if (!isCompare(row)) form.slots += isFloat(row.results[0].type) ? "MSU" : "SU";
  if (form.name.ends_with("_FP8") || form.name.ends_with("_BF8")) form.slots = "Da0CM";
  form.slots += untied > 1 ? "TV" : "T";
  form.definesVcc = isClassTest(row);
  form.name += "_sdwa";
}

bool accumulatesInPlace(const Inst& inst) {
  return inst.resultCount && inst.sourceCount > 2 && inst.result().isReg() && inst.source(2).isReg(inst.result().reg);
}

void describeWmma(MirForm& form, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  const auto has = [&](std::string_view part) { return form.name.find(part) != std::string::npos; };
  const std::string_view tie = accumulatesInPlace(inst) || row.has(Trait::Sparse) ? "twoaddr" : "threeaddr";
  if (target.matrixUnit == MatrixUnit::WmmaWithCopies) {
    form.slots = has("_IU") ? "Da0b1c2Czz" : has("WMMA_F32") ? "Da0b1c2zz" : "Da0b1c2zzzz";
    append(form.name, "_{}_w{}", tie, target.waveSize);
    return;
  }
  if (row.has(Trait::Sparse)) {
    form.slots = has("X64_IU") && target.waveSize == 32 ? "Da0b132Cz"
                 : has("_IU")                           ? "Da0b132zCz"
                 : has("8_")                            ? "D0132z"
                                                        : "Da0b132zzz";
  } else {
    form.slots = has("_IU") ? "Da0b12Cz" : has("8_") ? "D01c2zz" : "Da0b1c2zz";
  }
  append(form.name, "_w{}_{}", target.waveSize, tie);
}

void describePacked(MirForm& form, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  form.definitions = 1;
  if (row.unit == Unit::Matrix) return describeWmma(form, inst, target);
  form.slots = Slot::Result0;
  if (inst.is(Op::VAccvgprReadB32) || inst.is(Op::VAccvgprWriteB32)) {
    form.name += "_e64";
    form.slots += '0';
  } else if (row.has(Trait::Mix)) {
    form.slots += row.has(Trait::TiedResult) ? "a0b1c2C3zz" : "a0b1c2Czz";
  } else if (form.name.starts_with("V_DOT4_F32")) {
    form.slots += "01c2zz";
  } else {
    addSources(form, row.sourceCount, 7);
    const bool hasWordSources = row.has(Trait::Dot) && !form.name.starts_with("V_DOT2");
    form.slots += hasWordSources ? "Czz" : "Czzzz";
  }
}

void describeMfma(MirForm& form, const Inst& inst, const Function& function) {
  const bool isSparse = info(inst.op()).has(Trait::Sparse);
  form.definitions = 1;
  form.usesMode = true;
  form.slots = isSparse ? "D012BA3" : "D012BAG";
  if (info(inst.op()).sources[0].sizing == Sizing::Variable) {
    form.slots = info(inst.op()).has(Trait::Scaled) ? "D012BG34YZ" : "D012BG";
    append(form.name, "_f{}_f{}", inst.sourceCount ? inst.source(0).dwords : 8,
           inst.sourceCount > 1 ? inst.source(1).dwords : 8);
  }
  if (!isSparse && inst.resultCount && !isAccumulator(function, inst.result())) form.name += "_vgprcd";
  form.name += "_e64";
}

void describeLaneSwap(MirForm& form, const Inst& inst) {
  const bool isShort = inst.encoding == Encoding::Short;
  form.definitions = 2;
  form.slots = isShort ? "DE10" : "DE10Fn";
  form.name += isShort ? "_e32" : "_e64";
}

/// A move in GPR-index mode or by M0, whose first register is only a base.
bool describeIndexedMove(MirForm& form, const Inst& inst) {
  bool readsM0 = false;
  for (const Operand& source : inst.sources()) readsM0 |= source.isReg(Reg::M0) && source.has(OperandFlag::Implicit);
  const bool writesTuple = inst.resultCount > 1;
  if (inst.is(Op::VMovB32) && readsM0) {
    form.name += writesTuple ? "_indirect_write" : "_indirect_read";
    form.definitions = !writesTuple;
  } else if (info(inst.op()).has(Trait::IndexedByM0) && !inst.is(Op::VMovrelsB32) && inst.encoding <= Encoding::Short) {
    form.name += inst.encoding == Encoding::Short ? "_e32" : "_e64";
  } else {
    return false;
  }
  form.slots = "D0";
  return true;
}

/// LLVM keeps several instructions under one mnemonic where generations differ in the fields.
void addGenerationSuffix(MirForm& form, const Inst& inst, const Target& target) {
  const OpInfo& row = info(inst.op());
  form.name = std::string(llvmNameOn(target, form.name));
  if (target.hasTrue16 && anyOperand(row, is16Bit) && !form.name.ends_with("_fake16")) form.name += "_fake16";
  if (isCompare(row) && row.has(Trait::WritesExec) && !hasExplicitResult(inst)) form.name += "_nosdst";
}
}  // namespace

void describeVectorAlu(MirForm& form, const Inst& inst, const Function& function, const Target& target) {
  const OpInfo& row = info(inst.op());
  // LLVM says so of nearly everything that touches a floating-point number.
  form.usesMode |=
      anyOperand(row, isFloat) && !isClassTest(row) && !inst.is(Op::VCndmaskB32) && row.unit != Unit::Matrix;
  if (row.format == Format::Mfma) return describeMfma(form, inst, function);
  if (row.format == Format::Vop3p) return describePacked(form, inst, target);
  if (describeIndexedMove(form, inst)) return;
  if (isSwap(row) && row.has(Trait::CrossLane)) return describeLaneSwap(form, inst);
  addGenerationSuffix(form, inst, target);
  switch (inst.encoding) {
    case Encoding::Default:
      return hasEncoding(inst.op(), Encoding::Default, target) ? describeLong(form, inst, target)
                                                               : describeShort(form, inst, target);
    case Encoding::Short:
    case Encoding::DualFirst:
    case Encoding::DualSecond: return describeShort(form, inst, target);
    case Encoding::Sdwa: return describeSdwa(form, inst);
    default: return describeDpp(form, inst, target);
  }
}
}  // namespace swell
