#include "isa/assembler/parse_inst.h"

#include <utility>
#include <vector>

#include "isa/assembler/parse_operand.h"
#include "isa/operand_shapes.h"
#include "support/error.h"
#include "support/suggest.h"

namespace swell {
namespace {
using Kind = MachineOperand::Kind;

/// What a mnemonic's suffix says.
struct Suffix {
  std::string_view text;
  bool allowsShort = true, allowsLong = true, needsDpp = false, isSdwa = false;
};
constexpr Suffix kSuffixes[] = {{""},
                                {"_e32", true, false},
                                {"_e64", false, true},
                                {"_e64_dpp", false, true, true},
                                {"_dpp", true, true, true},
                                {"_sdwa", true, false, false, true}};

[[noreturn]] void refuseMnemonic(Scanner& scanner, std::string_view name, const Target& target) {
  if (name.empty()) scanner.refuseExpecting("an instruction");
  for (const Target& other : allTargets())
    if (findOpByAsmName(name, other) != Op::None)
      scanner.refuse("{} does not have the instruction '{}'", target.name, name);
  std::vector<std::string_view> known;
  for (unsigned op = 0; op < kOpCount; ++op)
    if (hasOp(target, Op(op))) known.push_back(asmName(Op(op), target));
  constexpr size_t kLongestMistake = 64;
  scanner.refuse("unknown instruction '{}'{}", name, name.size() < kLongestMistake ? suggestionFor(name, known) : "");
}

class HalfParser {
 public:
  HalfParser(Scanner& scanner, SymbolScope& scope, const Target& target, ParsedInst& parsed, unsigned half)
      : parser_{scanner, scope, target, parsed.halves[half]},
        scanner_(scanner),
        target_(target),
        parsed_(parsed),
        inst_(parser_.inst),
        half_(half) {}

  Suffix suffix;
  bool isDual = false;
  Encoding shortEncoding = Encoding::Short;

  void parse() {
    std::fill(positions_, std::end(positions_), scanner_.position());
    parseMnemonic();
    parseOperands();
    shortEncoding = parseModifiers(parser_, suffix.isSdwa);
    completeOperands();
    unsigned culprit = 0;
    if (const char* fault = findOperandFault(inst_, target_, culprit))
      scanner_.refuseAt(positions_[culprit < inst_.resultCount ? culprit : 2 + culprit - inst_.resultCount],
                        format("this operand of '{}' {}", asmName(inst_.op, target_), fault));
  }

 private:
  const OpInfo& row() const { return parser_.row(); }

  void parseMnemonic() {
    std::string name(scanner_.peekWord());
    if ((isDual = name.starts_with("v_dual_"))) name.erase(2, 5);
    for (const Suffix& candidate : kSuffixes)
      if (name.ends_with(candidate.text) && candidate.text.size() > suffix.text.size()) suffix = candidate;
    name.resize(name.size() - suffix.text.size());
    inst_.op = findOpByAsmName(name, target_);
    if (inst_.op == Op::None && name.starts_with("v_accvgpr")) inst_.op = findOpByAsmName(name + "_b32", target_);
    if (inst_.op == Op::None) refuseMnemonic(scanner_, name, target_);
    scanner_.takeWord();
  }

  void parseOperands() {
    inst_.sourceCount = uint8_t(writtenSourceCount(row()));
    inst_.resultCount = lacksCompareResult(row(), target_) ? 0 : row().resultCount;
    if (inst_.op == Op::SEndpgm && scanner_.atLineEnd()) return void(inst_.sources[0].kind = Kind::Constant);
    if (row().format == Format::Export) parseExportTarget();

    // The text may leave out VCC, the result of a flat atomic, and that of a load to LDS.
    const bool isShortOfOperands = scanner_.countCommas() + 1 < syntax::operandOrder(row(), inst_.resultCount).count;
    if (isShortOfOperands && (row().has(Trait::Atomic) ? row().isFlatFamily() : row().isBuffer()))
      inst_.resultCount = 0;
    bool isFirst = true;
    for (const auto [isResult, at] : syntax::operandOrder(row(), inst_.resultCount)) {
      MachineOperand& operand = isResult ? inst_.results[at] : inst_.sources[at];
      const OperandType type = (isResult ? row().results[at] : row().sources[at]).type;
      if (isShortOfOperands && type == OperandType::Mask) {
        operand = {.kind = Kind::Register, .dwords = uint8_t(target_.maskDwords()), .reg = Reg::Vcc};
        continue;
      }
      if (!std::exchange(isFirst, false)) {
        // A scalar access without an offset has none.
        if (row().format == Format::Smem && !isResult && at == 1 && !scanner_.lookingAt(",")) continue;
        scanner_.expect(",");
      }
      positions_[isResult ? at : 2 + at] = scanner_.position();
      isResult ? parseResult(operand) : parseSource(at, type);
    }
  }

  void parseExportTarget() {
    for (const syntax::Word& word : syntax::exportTargets())
      for (unsigned at = 0, count = syntax::exportTargetCount(word.value); at < count; ++at)
        if (syntax::findWord({&word, 1}, word.text, target_.generation) &&
            scanner_.acceptWord(format(fmt::runtime(count > 1 ? "{}{}" : "{}"), word.text, at))) {
          inst_.mods.exp.target = uint8_t(word.value + at);
          return void(scanner_.accept(","));
        }
    scanner_.refuseExpecting("a target of exports");
  }

  void parseResult(MachineOperand& result) {
    const size_t start = scanner_.position();
    WrittenConstant ignored;
    result = parseOperand(parser_, ignored);
    if (result.kind != Kind::Register || (result.mods & ~OperandMod::High))
      scanner_.refuseAt(start, "a result must be a plain register");
  }

  void parseSource(unsigned at, OperandType type) {
    if (row().format == Format::Image && at == ImageSource::FirstAddress && scanner_.accept("[")) {
      inst_.sourceCount = ImageSource::FirstAddress;
      do inst_.sources[inst_.sourceCount++] = parseOperand(parser_, constants_[at]);
      while (inst_.sourceCount < MachineInst::kMaxSources && scanner_.accept(","));
      return scanner_.expect("]");
    }
    MachineOperand& source = inst_.sources[at];
    if (isField(type) && type != OperandType::Label) {
      source = {.kind = Kind::Constant, .dwords = 1, .constant = parseImmediate(parser_, type)};
      return;
    }
    source = parseOperand(parser_, constants_[at]);
    if (source.mods && (!row().isVectorAlu() || row().has(Trait::Packed) || row().format == Format::Mfma))
      scanner_.refuseAt(positions_[2 + at], "this operand takes no modifier");
    if (row().format != Format::Smem || at != 1 || (source.kind == Kind::Register && source.reg != Reg::Null)) return;
    if (source.kind == Kind::Constant) {
      scanner_.rewind(constants_[at].position);
      inst_.mods.offset = static_cast<int32_t>(parseInteger(scanner_, parser_.scope, INT32_MIN, INT32_MAX));
    }
    source = {};
  }

  void completeConstant(unsigned at) {
    const WrittenConstant& written = constants_[at];
    MachineOperand& source = inst_.sources[at];
    const bool isLabel = row().sources[at].type == OperandType::Label;
    if (!written.value.isLate && !written.value.hasSymbol())
      return convertConstant(parser_, written, isLabel ? OperandType::I16 : sourceType(inst_, at, target_), source);
    if (std::exchange(parsed_.hasReference, true))
      scanner_.refuseAt(written.position, "only one operand can refer to a symbol");
    source.isLiteral = !isLabel;
    parsed_.reference = written.value;
    parsed_.referringHalf = uint8_t(half_);
    parsed_.referringSource = uint8_t(at);
    parsed_.referencePosition = written.position;
  }

  void completeOperands() {
    for (unsigned at = 0; at < writtenSourceCount(row()); ++at)
      if (inst_.sources[at].kind == Kind::Constant && constants_[at].position) completeConstant(at);
    if (isSwap(row())) inst_.results[1] = inst_.sources[0];
    if (row().has(Trait::Atomic) && row().format != Format::Ds && !row().isFlatFamily()) {
      inst_.resultCount = inst_.mods.cache & CachePolicy::Glc;
      inst_.results[0] = inst_.sources[row().isBuffer() ? 3 : 2];
      if (row().format != Format::Image) inst_.results[0].dwords = row().results[0].dwords;
    }
    if (row().format == Format::Export) {
      for (unsigned at = 0; at < 4; ++at) inst_.mods.exp.enable |= uint8_t((inst_.sources[at].kind != Kind::Off) << at);
      if (inst_.mods.exp.compressed) inst_.sources[1] = std::exchange(inst_.sources[2], inst_.sources[3] = {});
    }
    addTiedSource(inst_);
  }

  InstParser parser_;
  Scanner& scanner_;
  const Target& target_;
  ParsedInst& parsed_;
  MachineInst& inst_;
  unsigned half_;
  WrittenConstant constants_[MachineInst::kMaxSources];
  size_t positions_[2 + MachineInst::kMaxSources];  ///< of two results, then of the sources
};

void checkConstantBus(const MachineInst& inst, bool hasLiteral, const Target& target) {
  const OpInfo& row = info(inst.op);
  if (!row.isVectorAlu()) return;
  unsigned uses = hasLiteral + row.has(Trait::IndexedByM0);
  for (unsigned at = 0; at < writtenSourceCount(row); ++at) {
    const MachineOperand& source = inst.sources[at];
    const auto isSame = [&](const MachineOperand& other) {
      return other.kind == Kind::Register && other.reg == source.reg;
    };
    const bool isFree = source.reg == Reg::Null ||
                        (source.reg == Reg::M0 && (inst.op == Op::VWritelaneB32 || row.has(Trait::IndexedByM0)));
    uses += source.kind == Kind::Register && isScalar(source.reg) && !isFree &&
            std::none_of(inst.sources, inst.sources + at, isSame);
  }
  const bool isWideShift = inst.op == Op::VLshlrevB64 || inst.op == Op::VLshrrevB64 || inst.op == Op::VAshrrevI64;
  const unsigned limit = isWideShift ? 1 : target.constantBusLimit;
  if (uses > limit)
    fail("'{}' reads {} scalar registers and literals, but {} allows {}", asmName(inst.op, target), uses, target.name,
         limit);
}

void encodeShortest(ParsedInst& parsed, const HalfParser& text, const Target& target) {
  MachineInst& inst = parsed.halves[0];
  const bool hasDpp = text.shortEncoding == Encoding::Dpp16 || text.shortEncoding == Encoding::Dpp8;
  if (text.suffix.needsDpp && !hasDpp) fail("an instruction with DPP needs a control, such as row_shr:1");
  const Encoding longEncoding = !hasDpp                                 ? Encoding::Default
                                : text.shortEncoding == Encoding::Dpp16 ? Encoding::LongDpp16
                                                                        : Encoding::LongDpp8;
  const bool mayBeLong =
      text.suffix.allowsLong && text.shortEncoding != Encoding::Sdwa && hasEncoding(inst.op, longEncoding, target);
  inst.encoding = text.shortEncoding;
  if (text.suffix.allowsShort && hasEncoding(inst.op, inst.encoding, target)) {
    try {
      return void(parsed.encoded = encode(inst, target));
    } catch (const Error&) {
      if (!mayBeLong) throw;
    }
  }
  if (!mayBeLong) fail("'{}' does not have that encoding on {}", asmName(inst.op, target), target.name);
  inst.encoding = longEncoding;
  parsed.encoded = encode(inst, target);
}
}  // namespace

ParsedInst parseInst(Scanner& scanner, SymbolScope& scope, const Target& target) {
  const size_t start = scanner.position();
  ParsedInst parsed;
  HalfParser first(scanner, scope, target, parsed, 0), second(scanner, scope, target, parsed, 1);
  first.parse();
  if (first.isDual) {
    scanner.expect("::");
    if (!scanner.lookingAt("v_dual_")) scanner.refuseExpecting("the second half of the pair");
    second.parse();
    parsed.count = 2;
    parsed.halves[0].encoding = Encoding::DualFirst;
    parsed.halves[1].encoding = Encoding::DualSecond;
  }
  try {
    if (first.isDual && (first.shortEncoding != Encoding::Short || second.shortEncoding != Encoding::Short))
      fail("a pair has no DPP and no SDWA");
    first.isDual ? void(parsed.encoded = encodeDual(parsed.halves[0], parsed.halves[1], target))
                 : encodeShortest(parsed, first, target);
    checkConstantBus(parsed.halves[0], parsed.encoded.hasLiteral && !first.isDual, target);
  } catch (Error& error) {
    scanner.refuseAt(start, std::move(error.message));
  }
  return parsed;
}
}  // namespace swell
