#include "isa/decode.h"

#include <algorithm>
#include <cstring>

#include <mutex>
#include <optional>
#include "isa/decoder.h"

namespace swell {
namespace {
using namespace fields;
using Kind = MachineOperand::Kind;

/// From the opcode numbers of one instruction set back to rows.
class OpIndex {
 public:
  explicit OpIndex(const Target& target) {
    std::ranges::fill(ops_, Op::None);
    for (unsigned at = 0; at < kOpCount; ++at) {
      const Op op = Op(at);
      if (!hasOp(target, op)) continue;
      ops_[place(info(op).format, numberOf(op, target).code)] = op;
      if (info(op).dualNumber != OpInfo::kNoDual) ops_[kDualPlace + info(op).dualNumber] = op;
    }
  }
  Op find(Format format, unsigned number) const { return ops_[place(format, number)]; }
  Op findDual(unsigned number) const { return ops_[kDualPlace + number]; }

 private:
  static constexpr unsigned kValuNumbers = 1024, kOtherNumbers = 256;
  static constexpr unsigned kDualPlace = kValuNumbers + (unsigned(Format::Export) + 1) * kOtherNumbers;

  static unsigned place(Format format, unsigned number) {
    if (format == Format::Valu) return number;
    return kValuNumbers + unsigned(format == Format::Mfma ? Format::Vop3p : format) * kOtherNumbers + number;
  }
  Op ops_[kDualPlace + 32];
};

/// Each is made on first use, since compiling needs none.
const OpIndex& opIndex(const Target& target) {
  static std::once_flag isMade[kInstructionSets];
  static std::optional<OpIndex> indexes[kInstructionSets];
  const auto set = static_cast<unsigned>(target.instructionSet);
  std::call_once(isMade[set], [&] { indexes[set].emplace(target); });
  return *indexes[set];
}

bool decodeScalarAlu(Decoder& decoder, Format format, Field op) {
  if (!decoder.start(format, decoder.get(op), 1)) return false;
  const OpInfo& row = decoder.row();
  if (row.resultCount) decoder.addResult(decoder.get(kScalarResult));
  const bool hasWideImmediate = format == Format::Sopk || format == Format::Sopp;
  const Field* next = kScalarSources;
  for (unsigned at = 0; at < writtenSourceCount(row); ++at) {
    if (isField(row.sources[at].type)) {
      decoder.addField(decoder.get(hasWideImmediate ? kImmediate : *next++));
    } else if (row.sources[at].accepts == Accepts::Literal) {
      decoder.addSource(kLiteralCode);
    } else {
      decoder.addSource(decoder.get(hasWideImmediate ? kScalarResult : *next++));
    }
  }
  return true;
}

bool decodeExport(Decoder& decoder) {
  if (!decoder.start(Format::Export, 0, 2)) return false;
  const bool hasRows = !decoder.target.hasCompressedExports;
  ExportControl& control = decoder.inst.mods.exp;
  control.target = uint8_t(decoder.get(kExportTarget));
  control.enable = uint8_t(decoder.get(kExportEnable));
  control.done = decoder.get(kDone);
  control.compressed = !hasRows && decoder.get(kCompressed);
  control.validMask = !hasRows && decoder.get(kValidMask);
  control.row = hasRows && decoder.get(kRow);
  for (unsigned at = 0; at < 4; ++at) {
    const bool isEnabled = control.compressed ? control.enable >> 2 * at & 3 : control.enable >> at & 1;
    isEnabled ? decoder.addSource(kFirstVgprCode + decoder.get(kExportSources[at])) : decoder.addOff();
  }
  return true;
}

bool decodeSingle(Decoder& decoder) {
  const uint32_t word = decoder.words[0];
  const Generation generation = decoder.target.generation;
  if (word < kSop2) return decodeShortVector(decoder);
  if (word < kSopk) return decodeScalarAlu(decoder, Format::Sop2, kSop2Op);
  if (word < kSop1) return decodeScalarAlu(decoder, Format::Sopk, kSopkOp);
  if (word < kSopc) return decodeScalarAlu(decoder, Format::Sop1, kSop1Op);
  if (word < kSopp) return decodeScalarAlu(decoder, Format::Sopc, kSopcOp);
  if (word >> 30 == kSop2 >> 30) return decodeScalarAlu(decoder, Format::Sopp, kSoppOp);
  if (word >> 23 == vop3pPrefix(generation) >> 23) return decodeLongVector(decoder, Format::Vop3p);
  if (word >> 26 == vop3Prefix(generation) >> 26) return decodeLongVector(decoder, Format::Valu);
  if (word >> 26 == exportPrefix(generation)) return decodeExport(decoder);
  return decodeMemory(decoder);
}
}  // namespace

bool Decoder::start(Op op, unsigned dwords) {
  if (op == Op::None || !hasOp(target, op)) return false;
  inst.op = op;
  fixedDwords = dwords;
  return true;
}

bool Decoder::start(Format format, unsigned number, unsigned dwords) {
  return start(opIndex(target).find(format, number), dwords);
}

bool Decoder::startDual(unsigned number) { return start(opIndex(target).findDual(number), 2); }

MachineOperand Decoder::registerOperand(unsigned code, const OperandInfo& place, unsigned dwords) {
  const bool isAccumulator =
      code >= kFirstAgprCode || (place.accepts & (Accepts::Vgpr | Accepts::Agpr)) == Accepts::Agpr;
  const Reg reg = code < kFirstVgprCode ? scalarRegister(code, target) : isAccumulator ? agpr(code % 256) : Reg(code);
  isValid = isValid && reg != Reg::None;
  return {.kind = Kind::Register, .dwords = uint8_t(dwords), .reg = reg};
}

void Decoder::addResult(unsigned code, unsigned mods) {
  const unsigned at = inst.resultCount++;
  inst.results[at] = registerOperand(code, row().results[at], resultDwords(inst, at, target));
  inst.results[at].mods = uint8_t(mods);
}

void Decoder::addSource(unsigned code, unsigned mods) {
  const unsigned at = inst.sourceCount++;
  MachineOperand& source = inst.sources[at];
  source.mods = uint8_t(mods);
  const unsigned dwords = sourceDwords(inst, at, target);
  if (code == kLiteralCode || isInlineCode(code)) {
    const OperandType type = sourceType(inst, at, target);
    source.kind = Kind::Constant;
    source.dwords = uint8_t(dwords);
    source.isLiteral = code == kLiteralCode;
    source.constant = source.isLiteral ? literalValue(words[fixedDwords], type) : inlineValue(code, type);
    source.fillsLiteral = source.isLiteral && is16Bit(type) && words[fixedDwords] >= 0xffff8000;
    hasLiteral = hasLiteral || source.isLiteral;
    isValid = isValid && row().sources[at].takes(source.isLiteral ? Accepts::Literal : Accepts::Inline);
    return;
  }
  source = registerOperand(code, row().sources[at], dwords);
  source.mods = uint8_t(mods);
}

bool Decoder::finish() {
  addTiedSource(inst);
  unsigned culprit = 0;
  return isValid && !findOperandFault(inst, target, culprit);
}

unsigned decode(std::string_view code, const Target& target, MachineInst (&out)[2]) {
  if (target.isR600() || code.size() < 4) return 0;
  uint32_t words[4] = {};
  std::memcpy(words, code.data(), std::min(code.size(), sizeof words));
  out[0] = out[1] = {};
  Decoder first{words, target, out[0]}, second{words, target, out[1]};
  const bool isPair = target.generation >= Generation::Gfx11 && first.get(kPrefix) == kDualPrefix;
  if (isPair ? !decodeDualHalf(first, 0) || !decodeDualHalf(second, 1) || !second.finish() : !decodeSingle(first))
    return 0;
  const unsigned bytes = 4 * (first.fixedDwords + (first.hasLiteral || second.hasLiteral));
  if (!first.finish() || bytes > code.size()) return 0;
  out[0].sizeBytes = uint8_t(bytes);
  return isPair ? 2 : 1;
}
}  // namespace swell
