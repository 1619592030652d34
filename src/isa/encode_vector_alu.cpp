#include <utility>
#include "isa/encoder.h"

namespace swell {
namespace {
using namespace fields;
using Kind = MachineOperand::Kind;
constexpr unsigned kNegAbs = OperandMod::Neg | OperandMod::Abs;

bool isVgprOperand(const MachineOperand& operand) { return operand.kind == Kind::Register && !isScalar(operand.reg); }
bool isVcc(const MachineOperand& operand) { return operand.kind == Kind::Register && operand.reg == Reg::Vcc; }

/// From gfx11 on, a short form names a 16-bit operand by seven bits of register and one for the half.
unsigned withHalf(const Encoder& encoder, unsigned code, const MachineOperand& operand, OperandType type) {
  const bool isHigh = operand.mods & OperandMod::High;
  const bool picksOddByte = (operand.mods & OperandMod::HighFromHigh) && picksSourceByte(encoder.inst.op);
  if (encoder.target.generation < Generation::Gfx11 || !is16Bit(type) || !isVgprOperand(operand)) {
    encoder.require(!isHigh && !picksOddByte, "op_sel needs the 64-bit form");
    return code;
  }
  encoder.require(!(code & 0x80), "a 16-bit operand of a short form must be one of v0 to v127");
  return code | isHigh << 7;
}

/// The sources that take the two places of a short form: not its literal, its mask or its tied source.
struct ShortSources {
  unsigned at[2] = {};
  unsigned count = 0;
};

ShortSources placeShortSources(Encoder& encoder, unsigned allowedMods) {
  const OpInfo& row = encoder.row;
  ShortSources placed;
  for (unsigned at = 0, count = writtenSourceCount(row); at < count; ++at) {
    const MachineOperand& source = encoder.inst.sources[at];
    if (row.sources[at].type == OperandType::Mask) {
      encoder.require(isVcc(source), "a short form reads its mask from VCC");
    } else if (row.sources[at].accepts == Accepts::Literal) {
      withHalf(encoder, encoder.sourceCode(at), source, row.sources[at].type);
    } else {
      placed.at[placed.count++] = at;
    }
    encoder.require(!(source.mods & (kNegAbs | OperandMod::Sext | OperandMod::NegHigh) & ~allowedMods),
                    "a source has a modifier that this form lacks");
  }
  return placed;
}

unsigned shortSourceCode(Encoder& encoder, unsigned at) {
  return withHalf(encoder, encoder.sourceCode(at), encoder.inst.sources[at], encoder.row.sources[at].type);
}

/// The dword after an instruction with DPP; it returns the code that announces that dword.
unsigned putDpp(Encoder& encoder, uint32_t* word, unsigned source0, bool isDpp8) {
  const Modifiers& mods = encoder.inst.mods;
  encoder.require(source0 >= kFirstVgprCode, "the first source of DPP must be a VGPR");
  encoder.require(!mods.fetchInactive || encoder.target.hasDpp8, "the target lacks 'fi'");
  kExtraSource0.write(word, source0);
  if (isDpp8) {
    kDpp8Lanes.write(word, mods.control);
    return mods.fetchInactive ? kDpp8FetchInactiveCode : kDpp8Code;
  }
  encoder.require(isValidDppControl(mods.dpp.control, encoder.target), "the target lacks that DPP control");
  kDppControl.write(word, mods.dpp.control);
  kFetchInactive.write(word, mods.fetchInactive);
  kBoundControl.write(word, mods.dpp.boundControl);
  kBankMask.write(word, mods.dpp.bankMask);
  kRowMask.write(word, mods.dpp.rowMask);
  return kDpp16Code;
}

void putSdwa(Encoder& encoder, const ShortSources& placed, const unsigned (&codes)[2]) {
  const MachineInst& inst = encoder.inst;
  const SdwaControl control = inst.mods.sdwa;
  const bool isExtended = encoder.target.hasScalarSdwa;
  uint32_t* word = &encoder.out.words[1];
  kExtraSource0.write(word, codes[0]);
  for (unsigned at = 0; at < placed.count; ++at) {
    const unsigned mods = inst.sources[placed.at[at]].mods;
    encoder.require(isExtended || codes[at] >= kFirstVgprCode, "the sources of SDWA must be VGPRs");
    kSdwaSelect[at].write(word, static_cast<unsigned>(at ? control.source1 : control.source0));
    kSdwaSext[at].write(word, !!(mods & OperandMod::Sext));
    kSdwaMods[at].write(word, mods & kNegAbs);
    kSdwaIsScalar[at].write(word, codes[at] < kFirstVgprCode);
  }
  encoder.require(!inst.mods.omod || (isExtended && encoder.row.has(Trait::Omod)), "this form has no output modifier");
  if (encoder.row.has(Trait::Compare) && isExtended) {
    encoder.require(!inst.mods.clamp, "this form has no clamp");
    if (!inst.resultCount || isVcc(inst.results[0])) return;
    kSdwaHasMask.write(word, 1);
    kSdwaMask.write(word, encoder.registerCode(inst.results[0].reg));
    return;
  }
  kSdwaClamp.write(word, inst.mods.clamp);
  kSdwaOmod.write(word, inst.mods.omod);
  if (encoder.row.has(Trait::Compare)) return;
  kSdwaResult.write(word, static_cast<unsigned>(control.result));
  kSdwaUnused.write(word, control.resultUnused);
}

void putShortOpcodeAndResults(Encoder& encoder, bool takesAnyMask) {
  const MachineInst& inst = encoder.inst;
  const unsigned op = encoder.opNumber(), vop1 = firstVop1(encoder.target.generation);
  if (op < kFirstVop2) {
    encoder.out.words[0] |= kVopc;
    encoder.put(kVopcOp, op);
    encoder.require(lacksCompareResult(encoder.row, encoder.target) || takesAnyMask || isVcc(inst.results[0]),
                    "a short compare writes VCC");
    return;
  }
  if (op >= vop1) encoder.out.words[0] |= kVop1;
  encoder.put(op >= vop1 ? kVop1Op : kVop2Op, op - (op >= vop1 ? vop1 : kFirstVop2));
  if (!encoder.row.resultCount) return;
  const MachineOperand& result = inst.results[0];
  encoder.put(kShortResult, withHalf(encoder, encoder.registerCode(result.reg), result, encoder.row.results[0].type));
  if (encoder.row.resultCount < 2) return;
  if (isSwap(encoder.row)) {
    encoder.require(!inst.mods.fetchInactive && !inst.mods.control, "'fi' and 'bound_ctrl' need the 64-bit form");
    return encoder.require(inst.results[1].reg == inst.sources[0].reg, "a swap writes its source");
  }
  encoder.require(isVcc(inst.results[1]), "a short form writes its carry to VCC");
}

void encodeShort(Encoder& encoder, Encoding encoding) {
  const MachineInst& inst = encoder.inst;
  const bool isSdwa = encoding == Encoding::Sdwa;
  const unsigned allowedMods = isSdwa ? kNegAbs | OperandMod::Sext : encoding == Encoding::Dpp16 ? kNegAbs : 0;
  const ShortSources placed = placeShortSources(encoder, allowedMods);
  unsigned codes[2] = {};
  for (unsigned at = 0; at < placed.count; ++at) codes[at] = shortSourceCode(encoder, placed.at[at]);
  encoder.require(isSdwa || placed.count < 2 || codes[1] >= kFirstVgprCode,
                  "the second source of a short form must be a VGPR");
  encoder.require(isSdwa || (!inst.mods.clamp && !inst.mods.omod), "clamp and output modifiers need the 64-bit form");
  putShortOpcodeAndResults(encoder, isSdwa && encoder.target.hasScalarSdwa);
  if (placed.count == 2) encoder.put(kShortSource1, codes[1]);
  if (encoding == Encoding::Short) {
    encoder.put(kShortSource0, codes[0]);
    return encoder.finish(1);
  }

  encoder.require(!encoder.out.hasLiteral, "DPP and SDWA take no literal");
  if (isSdwa) {
    encoder.put(kShortSource0, kSdwaCode);
    putSdwa(encoder, placed, codes);
  } else {
    encoder.put(kShortSource0, putDpp(encoder, &encoder.out.words[1], codes[0], encoding == Encoding::Dpp8));
    for (unsigned at = 0; at < placed.count; ++at)
      kDppMods[at].write(&encoder.out.words[1], inst.sources[placed.at[at]].mods & kNegAbs);
  }
  encoder.finish(2);
}

void putVop3Modifiers(Encoder& encoder, unsigned count) {
  const MachineInst& inst = encoder.inst;
  const OpInfo& row = encoder.row;
  unsigned allMods = row.resultCount && inst.resultCount ? inst.results[0].mods : 0;
  for (unsigned at = 0; at < std::min(3U, unsigned{inst.sourceCount}); ++at) allMods |= inst.sources[at].mods;
  if (isSwap(row)) return encoder.put(kOpSel, inst.mods.dpp.boundControl << 1 | inst.mods.fetchInactive);
  if (row.has(Trait::TruthTable)) {
    encoder.put(kNeg, inst.mods.truthTable);
    encoder.put(kAbs, inst.mods.truthTable >> 3);
    encoder.put(kOmod, inst.mods.truthTable >> 6, "the truth table");
  }
  encoder.put(kOmod, inst.mods.omod);
  if (row.resultCount == 2) encoder.put(kCarryOut, encoder.registerCode(inst.results[1].reg));
  if (!allMods) return;

  encoder.require(!(allMods & (OperandMod::Sext | OperandMod::NegHigh)),
                  "a source has a modifier that this form lacks");
  encoder.put(kNeg, sourcesWith(encoder.inst, OperandMod::Neg, count));
  encoder.put(row.resultCount == 2 ? Field{} : kAbs, sourcesWith(encoder.inst, OperandMod::Abs, count), "abs");
  const unsigned opSel = vop3OpSel(inst);
  encoder.require(!opSel || row.has(Trait::OpSel) || encoder.target.generation >= Generation::Gfx11,
                  "it has no op_sel");
  encoder.put(row.resultCount == 2 || encoder.target.generation == Generation::Gfx8 ? Field{} : kOpSel, opSel,
              "op_sel");
}

void putPackedModifiers(Encoder& encoder, unsigned count) {
  const OpInfo& row = encoder.row;
  const bool isMix = row.has(Trait::Mix);
  encoder.require(isMix || !sourcesWith(encoder.inst, OperandMod::Abs, count), "a packed instruction has no abs");
  encoder.put(kNeg, sourcesWith(encoder.inst, OperandMod::Neg, count));
  encoder.put(kNegHigh, sourcesWith(encoder.inst, isMix ? OperandMod::Abs : OperandMod::NegHigh, count));
  if (row.has(Trait::Sparse)) {
    encoder.put(kIndexKey, encoder.inst.mods.matrix.abid, "index_key");
  } else {
    const bool lacksOpSel = row.unit == Unit::Matrix && encoder.target.generation == Generation::Gfx12;
    encoder.put(lacksOpSel ? Field{} : kOpSel, sourcesWith(encoder.inst, OperandMod::High, count), "op_sel");
  }
  for (unsigned at = 0; at < 3; ++at)
    encoder.put(kOpSelHigh[at], at >= count || !picksHighElement(row, at) ||
                                    (encoder.inst.sources[at].mods & OperandMod::HighFromHigh));
}

void putMatrixModifiers(Encoder& encoder) {
  const MachineInst& inst = encoder.inst;
  const MachineOperand& sum = inst.sources[2];
  const bool sumsInAgprs = isAgpr(inst.results[0].reg);
  encoder.require(encoder.row.has(Trait::Sparse) || sum.kind != Kind::Register || isAgpr(sum.reg) == sumsInAgprs,
                  "the result and the accumulator must be registers of one kind");
  encoder.require(sumsInAgprs || encoder.target.hasUnifiedVgprs, "the result must be in accumulator registers");
  encoder.put(kSumInAgprs, sumsInAgprs && encoder.target.hasUnifiedVgprs);
  encoder.put(kInputsInAgprs, isAgpr(inst.sources[0].reg) | isAgpr(inst.sources[1].reg) << 1);
  encoder.put(kCbsz, inst.mods.matrix.cbsz, "cbsz");
  encoder.put(kAbid, inst.mods.matrix.abid, "abid");
  encoder.put(kBlgp, inst.mods.matrix.blgp, "blgp");
}

/// Moves the MFMA up by two dwords, and puts the instruction that loads its scales before it.
void prependScales(Encoder& encoder) {
  constexpr unsigned kFirstScale = 3;
  uint32_t* const words = encoder.out.words;
  encoder.require(!encoder.inst.mods.matrix.abid, "it has no abid");
  encoder.put(kAbid, 1);
  words[2] = std::exchange(words[0], vop3pPrefix(encoder.target.generation));
  words[3] = std::exchange(words[1], 0);
  encoder.put(kVop3pOp, kLoadScalesOp);
  for (unsigned at = 0; at < 2; ++at) {
    const unsigned mods = encoder.inst.sources[kFirstScale + at].mods;
    encoder.put(kLongSources[at], encoder.sourceCode(kFirstScale + at));
    encoder.put(kOpSel.bit(at), !!(mods & OperandMod::High));
    encoder.put(kOpSelHigh[at], !!(mods & OperandMod::HighFromHigh));
  }
  encoder.finish(4);
}

void encodeLong(Encoder& encoder) {
  const MachineInst& inst = encoder.inst;
  const OpInfo& row = encoder.row;
  const Target& target = encoder.target;
  const bool isVop3 = row.format == Format::Valu;
  encoder.out.words[0] = isVop3 ? vop3Prefix(target.generation) : vop3pPrefix(target.generation);
  encoder.put(isVop3 ? kVop3Op : kVop3pOp, encoder.opNumber());
  if (row.resultCount)
    encoder.put(kLongResult, encoder.registerCode(lacksCompareResult(row, target) ? Reg::Exec : inst.results[0].reg));
  encoder.require(!inst.mods.clamp || row.has(Trait::Clamp), "it has no clamp");
  encoder.require(!inst.mods.omod || row.has(Trait::Omod), "it has no output modifier");
  encoder.put(kClamp, inst.mods.clamp);

  const unsigned count = std::min(writtenSourceCount(row), 3U);
  unsigned codes[3] = {};
  for (unsigned at = 0; at < count; ++at) {
    codes[at] = encoder.sourceCode(at);
    encoder.require(!(inst.sources[at].mods & kNegAbs) || row.sources[at].takes(Accepts::FloatMods),
                    "a source has a modifier that it does not take");
  }
  encoder.require(!encoder.out.hasLiteral || target.hasLongLiterals, "a 64-bit form takes no literal");
  if (inst.op == Op::VAccvgprWriteB32 && !target.hasUnifiedVgprs)
    encoder.require(inst.sources[0].kind != Kind::Register || !isScalar(inst.sources[0].reg), "it takes no SGPR");
  const bool hasDpp = inst.encoding != Encoding::Default;
  if (hasDpp) {
    encoder.require(!encoder.out.hasLiteral, "DPP takes no literal");
    encoder.require(count < 2 || codes[1] >= kFirstVgprCode || (isVop3 && target.hasScalarDppSource),
                    "the second source of DPP must be a VGPR");
    encoder.require(isVop3 || codes[2] >= kFirstVgprCode, "the third source of DPP must be a VGPR");
    codes[0] = putDpp(encoder, &encoder.out.words[2], codes[0], inst.encoding == Encoding::LongDpp8);
  }
  for (unsigned at = 0; at < count; ++at) encoder.put(kLongSources[at], codes[at]);

  if (isVop3) putVop3Modifiers(encoder, count);
  if (row.format == Format::Vop3p) putPackedModifiers(encoder, count);
  if (row.format == Format::Mfma) putMatrixModifiers(encoder);
  if (row.format == Format::Mfma && row.has(Trait::Scaled)) return prependScales(encoder);
  encoder.finish(hasDpp ? 3 : 2);
}

void putDualHalf(Encoder& encoder, unsigned half) {
  const MachineInst& inst = encoder.inst;
  encoder.checkOperands();
  encoder.require(encoder.target.hasDualIssue &&
                      hasEncoding(inst.op, half ? Encoding::DualSecond : Encoding::DualFirst, encoder.target),
                  "it cannot be that half of a pair");
  encoder.require(!inst.mods.clamp && !inst.mods.omod, "a pair has no clamp and no output modifier");
  const ShortSources placed = placeShortSources(encoder, 0);
  encoder.put(kDualOp[half], encoder.row.dualNumber);
  encoder.put(kDualResult[half], number(inst.results[0].reg) % 256 >> half);
  encoder.put(kDualSource0[half], shortSourceCode(encoder, placed.at[0]));
  if (placed.count < 2) return;
  encoder.require(isVgprOperand(inst.sources[placed.at[1]]), "the second source in a pair must be a VGPR");
  encoder.put(kDualSource1[half], shortSourceCode(encoder, placed.at[1]));
}
}  // namespace

void encodeVectorAlu(Encoder& encoder) {
  const MachineInst& inst = encoder.inst;
  Encoding encoding = inst.encoding;
  if (!hasEncoding(inst.op, encoding, encoder.target)) {
    encoder.require(encoding == Encoding::Default, "it does not have that encoding");
    encoding = Encoding::Short;
  }
  encoder.require(encoding < Encoding::DualFirst, "it is half of a pair");
  const bool isLong =
      encoding == Encoding::Default || encoding == Encoding::LongDpp16 || encoding == Encoding::LongDpp8;
  isLong ? encodeLong(encoder) : encodeShort(encoder, encoding);
}

EncodedInst encodeDual(const MachineInst& first, const MachineInst& second, const Target& target) {
  EncodedInst out;
  Encoder x(first, target, out), y(second, target, out);
  x.put(kPrefix, kDualPrefix);
  putDualHalf(x, 0);
  y.literal = x.literal;
  putDualHalf(y, 1);
  y.require((number(first.results[0].reg) ^ number(second.results[0].reg)) & 1,
            "a pair needs one even and one odd result");
  y.finish(2);
  return out;
}
}  // namespace swell
