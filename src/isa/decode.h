#pragma once

#include <string_view>

#include "isa/machine_inst.h"
#include "target/target.h"

namespace swell {
/// Decodes what `code` starts with. Returns how many entries of `out` it filled: 2 for a VOPD pair, and 0 if the bytes
/// are no instruction of the target. Every register operand lies within its register file.
unsigned decode(std::string_view code, const Target& target, MachineInst (&out)[2]);
}  // namespace swell
