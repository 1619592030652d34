#pragma once

#include <string_view>
#include <vector>

#include "isa/r600/instructions.h"

namespace swell::r600 {
/// A control-flow instruction with the clause that it runs, if any.
struct Step {
  FlowInst inst;
  std::vector<Group> groups;
  std::vector<FetchInst> fetches;
};

/// A kernel's control-flow program, indexed by address.
using Program = std::vector<Step>;

/// Decodes one kernel, and gives each ALU instruction the slot that the hardware would.
/// Throws an Error with the address for an unknown instruction, a field that Swell does not model, a group that does
/// not fit the slots, or a clause that leaves the code. What it accepts, the encoder turns back into the same bytes.
Program decodeProgram(std::string_view code);
}  // namespace swell::r600
