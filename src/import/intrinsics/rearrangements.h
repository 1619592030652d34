// The llvm.vector.* intrinsics that only move elements.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importRearrangement(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
