#pragma once

#include <optional>

#include "isa/assembler/inst_parser.h"

namespace swell {
/// A constant as it is written. Its bits depend on the type of its place, which a modifier can still change.
struct WrittenConstant {
  Quantity value;
  std::optional<double> real;
  size_t position = 0;
};

/// A register, "off", or a constant that goes to `constant`, with the modifiers around it.
MachineOperand parseOperand(InstParser& parser, WrittenConstant& constant);
/// Gives a constant operand its bits.
void convertConstant(InstParser& parser, const WrittenConstant& constant, OperandType type, MachineOperand& operand);
}  // namespace swell
