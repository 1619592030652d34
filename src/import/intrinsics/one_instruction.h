// The intrinsics of the targets that stand for one instruction, as tables.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importOneInstruction(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
