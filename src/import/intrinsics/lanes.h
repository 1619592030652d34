// The intrinsics that reach across the lanes of a wave.
#pragma once

#include "import/body/body.h"

namespace swell {
Imported keepBallot(Body& body, const llvm::CallInst& call, Operand condition);
std::optional<Imported> importLaneOperation(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
