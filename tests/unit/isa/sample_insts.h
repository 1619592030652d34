#pragma once

#include <vector>

#include "isa/machine_inst.h"
#include "target/target.h"

namespace swell {
/// Instructions that use each claim of the row once: every encoding, kind of operand and modifier. The first is the
/// plainest. The encoder may refuse the others, since a claim need not hold in every encoding and generation.
std::vector<MachineInst> sampleInsts(Op op, const Target& target);
}  // namespace swell
