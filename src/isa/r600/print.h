#pragma once

#include <string>

#include "isa/r600/instructions.h"

namespace swell::r600 {
/// Each is spelled as in llc's listing, without indentation or a line end.
std::string print(const FlowInst& inst);
std::string print(const AluInst& inst, bool endsGroup);
std::string print(const FetchInst& inst);
std::string printLiteral(uint32_t bits);
}  // namespace swell::r600
