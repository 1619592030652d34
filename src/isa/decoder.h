#pragma once

#include "isa/bit_fields.h"
#include "isa/operand_codes.h"
#include "isa/operand_shapes.h"

namespace swell {
/// The state of decoding one instruction, which the files decode*.cpp share. Operands are added in their order, after
/// the modifiers that decide their sizes.
struct Decoder {
  /// Beyond the hardware's codes: those of VGPRs, moved up for accumulator registers.
  static constexpr unsigned kFirstAgprCode = 512;

  const uint32_t* words;  ///< four, padded with zeros
  const Target& target;
  MachineInst& inst;
  unsigned fixedDwords = 0;
  bool hasLiteral = false;
  bool isValid = true;

  uint32_t get(Field field) const { return field.read(words); }
  const OpInfo& row() const { return info(inst.op); }

  /// These are false if the target has no such instruction.
  bool start(Op op, unsigned dwords);
  bool start(Format format, unsigned number, unsigned dwords);
  bool startDual(unsigned number);

  void addResult(unsigned code, unsigned mods = 0);
  void addSource(unsigned code, unsigned mods = 0);
  void addOff() { ++inst.sourceCount; }
  void addField(uint32_t bits) {
    inst.sources[inst.sourceCount++] = {.kind = MachineOperand::Kind::Constant, .dwords = 1, .constant = bits};
  }
  MachineOperand registerOperand(unsigned code, const OperandInfo& place, unsigned dwords);
  /// Whether the operands are ones that the instruction takes.
  bool finish();
};

bool decodeShortVector(Decoder& decoder);
bool decodeLongVector(Decoder& decoder, Format format);
bool decodeDualHalf(Decoder& decoder, unsigned half);
bool decodeMemory(Decoder& decoder);
}  // namespace swell
