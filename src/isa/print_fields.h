#pragma once

#include <string>

#include "isa/machine_inst.h"
#include "target/target.h"

// The parts of the printer for what is not a register or a constant.
namespace swell {
/// The immediate of a scalar instruction, by the names of its fields where they cover it.
void printImmediate(std::string& out, const MachineInst& inst, unsigned at, const Target& target);
/// All that follows the operands, each word after a space.
void printModifiers(std::string& out, const MachineInst& inst, const Target& target);
/// Whether an operand's text says which half of a VGPR it is.
bool namesHalf(const MachineInst& inst, bool isResult, unsigned at, const Target& target);
}  // namespace swell
