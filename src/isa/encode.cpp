#include "isa/encoder.h"
#include "isa/print.h"
#include "support/error.h"

namespace swell {
namespace {
using namespace fields;

uint32_t immediate(const Encoder& encoder, unsigned at) {
  const uint64_t bits = encoder.inst.sources[at].constant;
  // Passes hold a negative immediate at 16, 32 or 64 bits.
  const bool isNegative = bits >> 15 == 0x1ffff || bits >> 15 == ~uint64_t{0} >> 15;
  if (bits > 0xffff && !isNegative) encoder.refuseValue("the immediate", static_cast<int64_t>(bits));
  return bits & 0xffff;
}

void encodeScalarAlu(Encoder& encoder) {
  const OpInfo& row = encoder.row;
  const MachineInst& inst = encoder.inst;
  const auto start = [&](uint32_t prefix, Field op) {
    encoder.out.words[0] = prefix;
    encoder.put(op, encoder.opNumber());
  };
  switch (row.format) {
    case Format::Sop1: start(kSop1, kSop1Op); break;
    case Format::Sop2: start(kSop2, kSop2Op); break;
    case Format::Sopk: start(kSopk, kSopkOp); break;
    case Format::Sopc: start(kSopc, kSopcOp); break;
    default: start(kSopp, kSoppOp); break;
  }
  if (row.resultCount) encoder.put(kScalarResult, encoder.registerCode(inst.results[0].reg));

  const bool hasWideImmediate = row.format == Format::Sopk || row.format == Format::Sopp;
  const Field* next = kScalarSources;
  for (unsigned at = 0; at < std::min<unsigned>(writtenSourceCount(row), inst.sourceCount); ++at) {
    const OperandInfo& place = row.sources[at];
    if (isField(place.type)) {
      encoder.put(hasWideImmediate ? kImmediate : *next++, immediate(encoder, at), "the immediate");
    } else if (const unsigned code = encoder.sourceCode(at); place.accepts != Accepts::Literal) {
      encoder.put(hasWideImmediate ? kScalarResult : *next++, code, "the register code");
    }
  }
  encoder.finish(1);
}

void encodeExport(Encoder& encoder) {
  const ExportControl control = encoder.inst.mods.exp;
  const bool hasRows = !encoder.target.hasCompressedExports;
  encoder.put(kPrefix, exportPrefix(encoder.target.generation));
  encoder.put(kExportEnable, control.enable, "the enable mask");
  encoder.put(kExportTarget, control.target, "the target");
  encoder.put(kDone, control.done);
  encoder.put(hasRows ? Field{} : kCompressed, control.compressed, "compr");
  // Later chips always take the valid mask from exec.
  encoder.put(hasRows ? Field{} : kValidMask, control.validMask);
  encoder.put(hasRows ? kRow : Field{}, control.row, "row_en");
  for (unsigned at = 0; at < 4; ++at)
    if (encoder.inst.sources[at].kind == MachineOperand::Kind::Register)
      encoder.put(kExportSources[at], number(encoder.inst.sources[at].reg));
  encoder.finish(2);
}
}  // namespace

void Encoder::refuse(std::string_view cause) const {
  fail("cannot encode '{}' for {}: {}", describeLoosely(inst, target), target.name, cause);
}

void Encoder::refuseValue(const char* what, int64_t value) const {
  refuse(format("it has no room for {} ({})", what, value));
}

void Encoder::checkOperands() const {
  require(hasOp(target, inst.op), "the target lacks the instruction");
  unsigned culprit = 0;
  if (const char* fault = findOperandFault(inst, target, culprit)) {
    const bool isResult = culprit < inst.resultCount;
    refuse(format("{} {} {}", isResult ? "result" : "source", isResult ? culprit : culprit - inst.resultCount, fault));
  }
}

unsigned Encoder::constantCode(unsigned at) {
  const MachineOperand& source = inst.sources[at];
  const OperandInfo& place = row.sources[at];
  const OperandType type = sourceType(inst, at, target);
  if (place.takes(Accepts::Inline) && !source.isLiteral)
    if (const unsigned code = inlineCode(source.constant, type); code != kLiteralCode) return code;
  require(place.takes(Accepts::Literal), "only an inline constant can stand there");
  require(fitsLiteral(source.constant, type), "the constant does not fit in a 32-bit literal");
  const uint32_t dword = literalDword(source.constant, type) | (source.fillsLiteral ? 0xffff0000 : 0);
  require(!out.hasLiteral || literal == dword, "it has two different literals");
  out.hasLiteral = true;
  literal = dword;
  return kLiteralCode;
}

EncodedInst encode(const MachineInst& inst, const Target& target) {
  EncodedInst out;
  Encoder encoder(inst, target, out);
  encoder.checkOperands();
  const OpInfo& row = encoder.row;
  if (row.isVectorAlu()) {
    encodeVectorAlu(encoder);
  } else if (row.format <= Format::Sopp) {
    encodeScalarAlu(encoder);
  } else if (row.format == Format::Export) {
    encodeExport(encoder);
  } else {
    encodeMemory(encoder);
  }
  return out;
}
}  // namespace swell
