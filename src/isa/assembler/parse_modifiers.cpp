#include "isa/assembler/inst_parser.h"
#include "isa/operand_shapes.h"

namespace swell {
namespace {
using namespace syntax;

/// Each `parse` function reads one modifier if it is of its kind, and otherwise reads nothing.
class ModifierParser {
 public:
  ModifierParser(InstParser& parser, bool isSdwa)
      : parser_(parser),
        scanner_(parser.scanner),
        inst_(parser.inst),
        mods_(inst_.mods),
        row_(parser.row()),
        generation_(parser.target.generation),
        encoding_(isSdwa ? Encoding::Sdwa : Encoding::Short) {}

  Encoding run() {
    if (row_.has(Trait::Packed)) setOnSources(OperandMod::HighFromHigh, 7);
    if (row_.format == Format::TypedBuffer) mods_.format = 1;
    while (scanner_.accept(","), !scanner_.atLineEnd() && !scanner_.lookingAt("::"))
      if (!parseOne())
        scanner_.refuseExpecting(
            format("a modifier of '{}' or the end of the line", asmName(inst_.op, parser_.target)));
    if (encoding_ == Encoding::Dpp16) mods_.dpp = dpp_;
    if (encoding_ == Encoding::Sdwa) {
      if (row_.has(Trait::OpSel) && row_.sourceCount == 1) sdwa_.resultUnused = 0;
      mods_.sdwa = sdwa_;
    }
    return encoding_;
  }

 private:
  bool parseOne() {
    switch (row_.format) {
      case Format::Valu: return parseOutput() || parseOpSel() || parseOwnFields() || parseDpp() || parseSdwa();
      case Format::Vop3p: return parseOutput() || parsePacked() || parseDpp();
      case Format::Mfma: return parseMatrix();
      case Format::Ds: return parseDataShare();
      case Format::Image: return parseImage() || parseCachePolicy();
      case Format::Export: return parseExport();
      default: return row_.format >= Format::Smem && (parseAddressing() || parseCachePolicy());
    }
  }

  bool key(std::string_view name) { return scanner_.acceptWord(name) && (scanner_.expect(":"), true); }
  bool flag(std::string_view name) { return scanner_.acceptWord(name); }
  uint8_t number(unsigned most) { return uint8_t(parser_.parseUnsigned(most)); }

  /// "[1,0,1]", into fields of `width` bits from the lowest up.
  unsigned parseArray(unsigned least, unsigned most, unsigned width = 1) {
    unsigned bits = 0, count = 0;
    scanner_.expect("[");
    do bits |= parser_.parseUnsigned((1U << width) - 1) << width * count++;
    while (count < most && scanner_.accept(","));
    if (count < least) scanner_.expect(",");
    scanner_.expect("]");
    return bits;
  }

  void setOnSources(unsigned mod, unsigned bits) {
    for (unsigned at = 0; at < writtenSourceCount(row_); ++at)
      inst_.sources[at].mods = uint8_t(bits >> at & 1 ? inst_.sources[at].mods | mod : inst_.sources[at].mods & ~mod);
  }

  bool parseOutput() {
    if (flag("clamp")) return mods_.clamp = true;
    for (const Word& word : outputModifiers())
      if (scanner_.accept(word.text)) return mods_.omod = uint8_t(word.value), true;
    return false;
  }

  bool parseOpSel() {
    const unsigned count = picksResultByte(inst_.op) ? 3 : writtenSourceCount(row_);
    unsigned bits = 0;
    if (key("op_sel")) {
      bits = parseArray(1, 4);
    } else if ((picksSourceByte(inst_.op) || picksResultByte(inst_.op)) && key("byte_sel")) {
      const unsigned byte = number(3);
      if (picksSourceByte(inst_.op) && (byte & 1)) inst_.sources[0].mods |= OperandMod::HighFromHigh;
      bits = picksSourceByte(inst_.op) ? byte >> 1 : byte << 2;
    } else {
      return false;
    }
    for (unsigned at = 0; at < count; ++at)
      if (bits >> at & 1) inst_.sources[at].mods |= OperandMod::High;
    if (bits >> count) inst_.results[0].mods |= OperandMod::High;
    return true;
  }

  bool parsePacked() {
    if (row_.has(Trait::Sparse) && key("index_key")) return mods_.matrix.abid = number(3), true;
    if (!row_.has(Trait::Packed | Trait::Mix)) return false;
    if (key("op_sel")) return setOnSources(OperandMod::High, parseArray(1, 3)), true;
    if (key("op_sel_hi")) return setOnSources(OperandMod::HighFromHigh, parseArray(1, 3)), true;
    if (row_.has(Trait::Mix)) return false;
    if (key("neg_lo")) return setOnSources(OperandMod::Neg, parseArray(1, 3)), true;
    return key("neg_hi") && (setOnSources(OperandMod::NegHigh, parseArray(1, 3)), true);
  }

  bool parseOwnFields() {
    if (row_.has(Trait::TruthTable) && key("bitop3")) return mods_.truthTable = number(255), true;
    if (!isSwap(row_)) return false;
    if (key("fi")) return mods_.fetchInactive = number(1), true;
    return key("bound_ctrl") && (mods_.dpp.boundControl = number(1), true);
  }

  bool parseMatrix() {
    if (row_.has(Trait::Scaled) && key("op_sel")) return setOnSources(OperandMod::High, parseArray(2, 3) << 3), true;
    if (row_.has(Trait::Scaled) && key("op_sel_hi"))
      return setOnSources(OperandMod::HighFromHigh, parseArray(2, 3) << 3), true;
    if (key("cbsz")) return mods_.matrix.cbsz = number(7), true;
    if (key("abid")) return mods_.matrix.abid = number(15), true;
    if (key("blgp")) return mods_.matrix.blgp = number(7), true;
    return row_.results[0].type == OperandType::F64 && key("neg") &&
           (mods_.matrix.blgp = uint8_t(parseArray(3, 3)), true);
  }

  bool parseDppControl() {
    if (key("quad_perm")) return dpp_.control = parseArray(4, 4, 2), true;
    for (const Word& word : dppControls())
      if (findWord({&word, 1}, word.text, generation_) && scanner_.accept(word.text))
        return dpp_.control = word.value + (word.text.ends_with(':') ? number(15) : 0), true;
    return false;
  }

  bool parseDpp() {
    if (encoding_ == Encoding::Short && key("dpp8"))
      return encoding_ = Encoding::Dpp8, mods_.control = parseArray(8, 8, 3), true;
    if (encoding_ == Encoding::Short) return parseDppControl() && (encoding_ = Encoding::Dpp16, true);
    if (encoding_ != Encoding::Sdwa && key("fi")) return mods_.fetchInactive = number(1), true;
    if (encoding_ != Encoding::Dpp16) return false;
    if (key("row_mask")) return dpp_.rowMask = number(15), true;
    if (key("bank_mask")) return dpp_.bankMask = number(15), true;
    // Before gfx11, either number turns it on.
    return key("bound_ctrl") && (dpp_.boundControl = number(1) || generation_ < Generation::Gfx11, true);
  }

  bool parseSdwa() {
    if (encoding_ != Encoding::Short && encoding_ != Encoding::Sdwa) return false;
    const auto select = [&](std::string_view name, SdwaSelect& field) {
      return key(name) && (field = SdwaSelect(parser_.parseWord(sdwaSelects(), "BYTE_n, WORD_n or DWORD")), true);
    };
    if (key("dst_unused")) {
      sdwa_.resultUnused = uint8_t(parser_.parseWord(sdwaUnused(), "UNUSED_PAD, UNUSED_SEXT or UNUSED_PRESERVE"));
    } else if (!select("dst_sel", sdwa_.result) && !select("src0_sel", sdwa_.source0) &&
               !select("src1_sel", sdwa_.source1)) {
      return false;
    }
    return encoding_ = Encoding::Sdwa, true;
  }

  bool parseDataShare() {
    if (flag("gds")) return mods_.gds = true;
    if (!row_.has(Trait::TwoAddresses))
      return key("offset") && (mods_.offset = inst_.op == Op::DsSwizzleB32 ? parseSwizzle(parser_)
                                                                           : int32_t(parser_.parseUnsigned(UINT16_MAX)),
                               true);
    if (key("offset0")) return mods_.offset = number(255), true;
    return key("offset1") && (mods_.offset1 = number(255), true);
  }

  bool parseAddressing() {
    if (key("offset")) {
      mods_.offset = static_cast<int32_t>(parseInteger(scanner_, parser_.scope, INT32_MIN, INT32_MAX));
      if (row_.format == Format::Smem) mods_.offen = !mods_.offset && generation_ == Generation::Gfx9;
      return true;
    }
    if (!row_.isBuffer()) return false;
    if (flag("offen")) return mods_.offen = true;
    if (flag("idxen")) return mods_.idxen = true;
    if (flag("lds")) return mods_.lds = true;
    if (flag("tfe")) return mods_.tfe = true;
    return row_.format == Format::TypedBuffer && key("format") && (mods_.format = number(127), true);
  }

  bool parseCachePolicy() {
    if (generation_ != Generation::Gfx12) {
      const Word* found = findWord(cacheFlags(row_.format, parser_.target), scanner_.peekWord(), generation_);
      return found && (scanner_.takeWord(), mods_.cache |= uint8_t(found->value), true);
    }
    if (key("th"))
      return mods_.cache |=
             isDigit(scanner_.peek())
                 ? number(7)
                 : uint8_t(parser_.parseWord(temporalHints(row_), "a temporal hint of this kind of access")),
             true;
    return key("scope") &&
           (mods_.cache |= uint8_t(parser_.parseWord(scopes(), "a scope") << CachePolicy::ScopeShift), true);
  }

  bool parseImage() {
    ImageControl& image = mods_.image;
    if (key("dmask")) return image.dmask = number(15), true;
    if (key("dim"))
      return image.dim = uint8_t(parser_.parseWord(imageDimensions(), "an image's dimensions", "SQ_RSRC_IMG_")), true;
    if (flag("unorm")) return image.unorm = true;
    if (flag("r128")) return image.r128 = true;
    if (flag("a16")) return image.a16 = true;
    if (flag("d16")) return image.d16 = true;
    if (flag("lwe")) return image.lwe = true;
    if (flag("tfe")) return mods_.tfe = true;
    return generation_ < Generation::Gfx10 && flag("da") && (image.da = true);
  }

  bool parseExport() {
    ExportControl& control = mods_.exp;
    if (flag("done")) return control.done = true;
    if (flag("compr")) return control.compressed = true;
    if (flag("row_en")) return control.row = true;
    return generation_ < Generation::Gfx11 && flag("vm") && (control.validMask = true);
  }

  InstParser& parser_;
  Scanner& scanner_;
  MachineInst& inst_;
  Modifiers& mods_;
  const OpInfo& row_;
  Generation generation_;
  Encoding encoding_;
  DppControl dpp_{0, 15, 15, 0};
  SdwaControl sdwa_{SdwaSelect::Dword, SdwaSelect::Dword, SdwaSelect::Dword, 2};
};
}  // namespace

Encoding parseModifiers(InstParser& parser, bool isSdwa) { return ModifierParser(parser, isSdwa).run(); }
}  // namespace swell
