#pragma once

#include <cstdint>

#include "isa/machine_inst.h"
#include "target/target.h"

namespace swell {
struct EncodedInst {
  uint32_t words[4] = {};
  uint8_t dwords = 0;
  bool hasLiteral = false;  ///< which is then the last word
};

/// Throws an Error that says why if the target cannot express the instruction. Sources beyond the row's are ignored.
EncodedInst encode(const MachineInst& inst, const Target& target);
/// A VOPD pair.
EncodedInst encodeDual(const MachineInst& first, const MachineInst& second, const Target& target);
}  // namespace swell
