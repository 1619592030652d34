#pragma once

#include <algorithm>

#include "isa/bit_fields.h"
#include "isa/encode.h"
#include "isa/operand_codes.h"
#include "isa/operand_shapes.h"
#include "support/text.h"

namespace swell {
/// The state of encoding one instruction, which the files encode*.cpp share.
class Encoder {
 public:
  Encoder(const MachineInst& inst, const Target& target, EncodedInst& out)
      : inst(inst), row(info(inst.op)), target(target), out(out) {}

  const MachineInst& inst;
  const OpInfo& row;
  const Target& target;
  EncodedInst& out;

  [[noreturn]] void refuse(std::string_view cause) const;
  void require(bool claim, const char* cause) const {
    if (!claim) refuse(cause);
  }
  void checkOperands() const;

  unsigned opNumber() const { return numberOf(inst.op, target).code; }
  void put(Field field, uint32_t value) { field.write(out.words, value); }
  /// For a value that the field may be too narrow for, or absent.
  void put(Field field, uint32_t value, const char* what) {
    if (value > field.mask()) refuseValue(what, value);
    put(field, value);
  }
  [[noreturn]] void refuseValue(const char* what, int64_t value) const;

  /// Eight bits for a scalar, nine for a VGPR or an AGPR.
  unsigned registerCode(Reg reg) const {
    return isScalar(reg) ? scalarCode(reg, target) : kFirstVgprCode + number(reg) % 256;
  }
  /// Notes the literal if the source needs one.
  unsigned sourceCode(unsigned at) {
    return inst.sources[at].kind == MachineOperand::Kind::Register ? registerCode(inst.sources[at].reg)
                                                                   : constantCode(at);
  }
  /// Appends the literal after `dwords`, if there is one.
  void finish(unsigned dwords) {
    if (out.hasLiteral) out.words[dwords++] = literal;
    out.dwords = uint8_t(dwords);
  }

  uint32_t literal = 0;

 private:
  unsigned constantCode(unsigned at);
};

void encodeVectorAlu(Encoder& encoder);
void encodeMemory(Encoder& encoder);
}  // namespace swell
