#pragma once

#include <string>
#include <string_view>

#include "isa/machine_inst.h"
#include "target/target.h"

namespace swell {
/// "v[4:7]", "vcc_lo".
std::string registerName(Reg reg, unsigned dwords);

/// Appends the instruction in LLVM's syntax, with no indentation and no line end. A second half of a VOPD pair starts
/// with " :: ". `symbolic`, unless empty, stands in place of a branch's distance or of the literal.
void printInst(std::string& out, const MachineInst& inst, const Target& target, std::string_view symbolic = {});
std::string toString(const MachineInst& inst, const Target& target);
/// For a message about an instruction whose operands may not be those of its row: the mnemonic and each as it is.
std::string describeLoosely(const MachineInst& inst, const Target& target);
}  // namespace swell
