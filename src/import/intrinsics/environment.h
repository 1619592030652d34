// LLVM's intrinsics that compute nothing: hints, memory, traps, the stack, clocks and registers.
#pragma once

#include "import/body/body.h"

namespace swell {
void importTrap(Body& body);
std::optional<Imported> importOtherIntrinsic(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
