#pragma once

#include <string>

#include "ir/function.h"
#include "ir/generic.h"

namespace swell {
/// How many values `variant` can have, where each has a name; else 0.
unsigned namedVariantCount(Generic opcode);

/// What is wrong with the type, the flags or the operands of a generic instruction, or nothing.
std::string findGenericFault(const Inst& inst, const Function& function);
}  // namespace swell
