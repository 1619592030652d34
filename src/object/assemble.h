#pragma once

#include <string>
#include <string_view>

#include "object/link.h"

namespace swell {
/// Turns assembly in LLVM's syntax into a code object. `cpu` and `features` are as for findTarget;
/// without `cpu`, the text's `.amdgcn_target` names the chip. Throws an Error with the line and the column.
std::string assemble(std::string_view text, std::string_view cpu, std::string_view features = {},
                     ObjectKind kind = ObjectKind::Linked);
}  // namespace swell
