// Which subject each instruction and constant expression belongs to.
#pragma once

#include "import/body/body.h"

namespace swell {
/// Anything but a phi or a terminator. `opcode` is that of an llvm::Instruction.
Imported importOperation(Body& body, const llvm::User& user, unsigned opcode);
}  // namespace swell
