#pragma once

#include <string>

#include "ir/function.h"

namespace swell {
struct Target;

/// What is wrong with an instruction's operands, or nothing.
std::string findOperandFault(const Inst& inst, const Function& function, const Target& target);
}  // namespace swell
