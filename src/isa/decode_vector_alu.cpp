#include "isa/decoder.h"

namespace swell {
namespace {
using namespace fields;
constexpr unsigned kVccCode = number(Reg::Vcc);

/// Takes the bit for the half out of a short form's code for a 16-bit operand, and returns it as a modifier.
unsigned takeHalf(const Decoder& decoder, unsigned& code, OperandType type) {
  if (decoder.target.generation < Generation::Gfx11 || !is16Bit(type) || code < kFirstVgprCode + 0x80) return 0;
  code -= 0x80;
  return OperandMod::High;
}

void addShortSources(Decoder& decoder, const unsigned (&codes)[2], const unsigned (&mods)[2]) {
  const OpInfo& row = decoder.row();
  for (unsigned at = 0, next = 0; at < writtenSourceCount(row); ++at) {
    if (row.sources[at].type == OperandType::Mask) {
      decoder.addSource(kVccCode);
    } else if (row.sources[at].accepts == Accepts::Literal) {
      decoder.addSource(kLiteralCode);
    } else {
      unsigned code = codes[next];
      const unsigned half = takeHalf(decoder, code, row.sources[at].type);
      decoder.addSource(code, mods[next++] | half);
    }
  }
}

/// The encoding that the code of the first source announces, or `plain`.
Encoding announcedEncoding(unsigned code, Encoding plain) {
  const bool isShort = plain == Encoding::Short;
  if (code == kDpp16Code) return isShort ? Encoding::Dpp16 : Encoding::LongDpp16;
  if (code == kDpp8Code || code == kDpp8FetchInactiveCode) return isShort ? Encoding::Dpp8 : Encoding::LongDpp8;
  return code == kSdwaCode && isShort ? Encoding::Sdwa : plain;
}

/// Reads DPP's dword, and returns the real code of the first source.
unsigned readDpp(Decoder& decoder, unsigned announcement) {
  const uint32_t* word = decoder.words + decoder.fixedDwords++;
  Modifiers& mods = decoder.inst.mods;
  if (announcement == kDpp16Code) {
    mods.dpp.control = kDppControl.read(word);
    mods.dpp.rowMask = kRowMask.read(word);
    mods.dpp.bankMask = kBankMask.read(word);
    mods.dpp.boundControl = kBoundControl.read(word);
    mods.fetchInactive = decoder.target.hasDpp8 && kFetchInactive.read(word);
    decoder.isValid = isValidDppControl(mods.dpp.control, decoder.target);
  } else {
    mods.control = kDpp8Lanes.read(word);
    mods.fetchInactive = announcement == kDpp8FetchInactiveCode;
  }
  return kFirstVgprCode + kExtraSource0.read(word);
}

/// Reads SDWA's dword, and returns the code of a compare's result.
unsigned readSdwa(Decoder& decoder, unsigned (&codes)[2], unsigned (&mods)[2]) {
  const uint32_t* word = decoder.words + decoder.fixedDwords++;
  const bool isExtended = decoder.target.hasScalarSdwa, isCompare = decoder.row().has(Trait::Compare);
  const auto select = [&](Field field) {
    decoder.isValid = decoder.isValid && field.read(word) <= unsigned(SdwaSelect::Dword);
    return SdwaSelect(field.read(word));
  };
  codes[0] = kFirstVgprCode + kExtraSource0.read(word);
  for (unsigned at = 0; at < 2; ++at) {
    if (isExtended && kSdwaIsScalar[at].read(word)) codes[at] -= kFirstVgprCode;
    mods[at] = kSdwaMods[at].read(word) | (kSdwaSext[at].read(word) ? OperandMod::Sext : 0);
  }
  Modifiers& own = decoder.inst.mods;
  const bool hasSecondSource = writtenSourceCount(decoder.row()) > 1;
  own.sdwa = {isCompare ? SdwaSelect::Dword : select(kSdwaResult), select(kSdwaSelect[0]),
              hasSecondSource ? select(kSdwaSelect[1]) : SdwaSelect::Dword,
              uint8_t(isCompare ? 0 : kSdwaUnused.read(word))};
  decoder.isValid = decoder.isValid && own.sdwa.resultUnused < 3;
  if (isCompare && isExtended) return kSdwaHasMask.read(word) ? kSdwaMask.read(word) : kVccCode;
  own.clamp = kSdwaClamp.read(word);
  own.omod = uint8_t(isExtended ? kSdwaOmod.read(word) : 0);
  return kVccCode;
}

unsigned resultCode(const Decoder& decoder, unsigned field) {
  return decoder.row().results[0].takes(Accepts::Sgpr) ? field : kFirstVgprCode + field;
}

unsigned modIf(unsigned bit, unsigned mod) { return bit ? mod : 0; }

unsigned longSourceMods(const Decoder& decoder, unsigned at) {
  const OpInfo& row = decoder.row();
  const unsigned neg = modIf(decoder.get(kNeg.bit(at)), OperandMod::Neg);
  const unsigned high = modIf(decoder.get(kOpSel.bit(at)), OperandMod::High);
  if (row.format == Format::Vop3p) {
    if (!row.has(Trait::Packed | Trait::Mix)) return 0;
    return neg | (row.has(Trait::Sparse) ? 0 : high) | modIf(decoder.get(kOpSelHigh[at]), OperandMod::HighFromHigh) |
           modIf(decoder.get(kNegHigh.bit(at)), row.has(Trait::Mix) ? OperandMod::Abs : OperandMod::NegHigh);
  }
  if (row.has(Trait::TruthTable)) return high;
  if (row.resultCount == 2) return neg;
  const bool picksOddByte = picksSourceByte(decoder.inst.op) && decoder.get(kOpSel.bit(1));
  return neg | high | modIf(decoder.get(kAbs.bit(at)), OperandMod::Abs) | modIf(picksOddByte, OperandMod::HighFromHigh);
}

bool decodeMatrix(Decoder& decoder) {
  const auto moved = [](unsigned code, bool isAccumulator) {
    return isAccumulator && code >= kFirstVgprCode ? code - kFirstVgprCode + Decoder::kFirstAgprCode : code;
  };
  const bool sumsInAgprs = decoder.get(kSumInAgprs) || !decoder.target.hasUnifiedVgprs;
  decoder.inst.mods.matrix = {uint8_t(decoder.get(kCbsz)), uint8_t(decoder.get(kAbid)), uint8_t(decoder.get(kBlgp))};
  decoder.addResult(moved(kFirstVgprCode + decoder.get(kLongResult), sumsInAgprs));
  for (unsigned at = 0; at < 2; ++at)
    decoder.addSource(moved(decoder.get(kLongSources[at]), decoder.get(kInputsInAgprs.bit(at))));
  decoder.addSource(moved(decoder.get(kLongSources[2]), sumsInAgprs && !decoder.row().has(Trait::Sparse)));
  return true;
}

bool decodeScaledMatrix(Decoder& decoder) {
  const uint32_t* const scales = decoder.words;
  const bool isMatrixNext = scales[2] >> 23 == scales[0] >> 23;
  if (!isMatrixNext || !decoder.start(Format::Mfma, kScaledMfmaBit | kVop3pOp.read(scales + 2), 4)) return false;
  decoder.words += 2;
  decodeMatrix(decoder);
  decoder.words = scales;
  decoder.inst.mods.matrix.abid = 0;
  for (unsigned at = 0; at < 2; ++at)
    decoder.addSource(decoder.get(kLongSources[at]), modIf(decoder.get(kOpSel.bit(at)), OperandMod::High) |
                                                         modIf(decoder.get(kOpSelHigh[at]), OperandMod::HighFromHigh));
  return true;
}

bool decodeLongSwap(Decoder& decoder) {
  decoder.inst.mods.fetchInactive = decoder.get(kOpSel.bit(0));
  decoder.inst.mods.dpp.boundControl = decoder.get(kOpSel.bit(1));
  decoder.addResult(kFirstVgprCode + decoder.get(kLongResult));
  decoder.addResult(decoder.get(kLongSources[0]));
  decoder.addSource(decoder.get(kLongSources[0]));
  return true;
}
}  // namespace

bool decodeShortVector(Decoder& decoder) {
  const uint32_t prefix = decoder.words[0] >> 25 << 25;
  const unsigned op = prefix == kVopc   ? decoder.get(kVopcOp)
                      : prefix == kVop1 ? firstVop1(decoder.target.generation) + decoder.get(kVop1Op)
                                        : kFirstVop2 + decoder.get(kVop2Op);
  if (!decoder.start(Format::Valu, op, 1)) return false;
  MachineInst& inst = decoder.inst;
  const OpInfo& row = decoder.row();
  unsigned codes[2] = {decoder.get(kShortSource0), kFirstVgprCode + decoder.get(kShortSource1)}, mods[2] = {};
  unsigned maskCode = kVccCode;
  inst.encoding = announcedEncoding(codes[0], Encoding::Short);
  if (!hasEncoding(inst.op, inst.encoding, decoder.target)) return false;
  if (inst.encoding == Encoding::Sdwa) {
    maskCode = readSdwa(decoder, codes, mods);
  } else if (inst.encoding != Encoding::Short) {
    codes[0] = readDpp(decoder, codes[0]);
    for (unsigned at = 0; at < 2 && inst.encoding == Encoding::Dpp16; ++at)
      mods[at] = kDppMods[at].read(decoder.words + 1);
  }

  if (row.has(Trait::Compare)) {
    if (!lacksCompareResult(row, decoder.target)) decoder.addResult(maskCode);
  } else if (row.resultCount) {
    unsigned code = resultCode(decoder, decoder.get(kShortResult));
    const unsigned half = takeHalf(decoder, code, row.results[0].type);
    decoder.addResult(code, half);
    if (row.resultCount == 2) decoder.addResult(kVccCode);
  }
  addShortSources(decoder, codes, mods);
  if (isSwap(row)) inst.results[1] = inst.sources[0];
  return inst.encoding == Encoding::Short || !decoder.hasLiteral;
}

bool decodeLongVector(Decoder& decoder, Format format) {
  if (format == Format::Vop3p && decoder.get(kVop3pOp) == kLoadScalesOp) return decodeScaledMatrix(decoder);
  if (!decoder.start(format, decoder.get(format == Format::Valu ? kVop3Op : kVop3pOp), 2)) return false;
  MachineInst& inst = decoder.inst;
  const OpInfo& row = decoder.row();
  if (row.format == Format::Mfma) return decodeMatrix(decoder);
  unsigned codes[3] = {decoder.get(kLongSources[0]), decoder.get(kLongSources[1]), decoder.get(kLongSources[2])};
  inst.encoding = announcedEncoding(codes[0], Encoding::Default);
  if (!hasEncoding(inst.op, inst.encoding, decoder.target)) return false;
  if (inst.encoding != Encoding::Default) codes[0] = readDpp(decoder, codes[0]);

  if (isSwap(row)) return decodeLongSwap(decoder);
  inst.mods.clamp = decoder.get(kClamp);
  if (row.has(Trait::TruthTable)) {
    inst.mods.truthTable = decoder.get(kOmod) << 6 | decoder.get(kAbs) << 3 | decoder.get(kNeg);
  } else if (format == Format::Valu) {
    inst.mods.omod = uint8_t(decoder.get(kOmod));
  }
  if (row.has(Trait::Sparse)) inst.mods.matrix.abid = uint8_t(decoder.get(kIndexKey));
  const bool hasOpSelField = format == Format::Valu && row.resultCount == 1;
  if (row.resultCount && !lacksCompareResult(row, decoder.target))
    decoder.addResult(resultCode(decoder, decoder.get(kLongResult)),
                      modIf(hasOpSelField && decoder.get(kOpSel.bit(3)), OperandMod::High));
  if (row.resultCount == 2) decoder.addResult(decoder.get(kCarryOut));
  for (unsigned at = 0; at < writtenSourceCount(row); ++at) decoder.addSource(codes[at], longSourceMods(decoder, at));
  if (picksResultByte(inst.op)) inst.sources[2].mods = uint8_t(modIf(decoder.get(kOpSel.bit(2)), OperandMod::High));
  return !decoder.hasLiteral || (decoder.target.hasLongLiterals && inst.encoding == Encoding::Default);
}

bool decodeDualHalf(Decoder& decoder, unsigned half) {
  if (!decoder.startDual(decoder.get(kDualOp[half]))) return false;
  decoder.inst.encoding = half ? Encoding::DualSecond : Encoding::DualFirst;
  // The second result is even where the first is odd, so its lowest bit is not stored.
  const unsigned first = decoder.get(kDualResult[0]);
  decoder.addResult(kFirstVgprCode + (half ? decoder.get(kDualResult[1]) << 1 | (~first & 1) : first));
  addShortSources(decoder, {decoder.get(kDualSource0[half]), kFirstVgprCode + decoder.get(kDualSource1[half])}, {0, 0});
  return decoder.target.hasDualIssue;
}
}  // namespace swell
