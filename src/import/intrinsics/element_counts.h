// The intrinsics that LLVM's loop vectoriser leaves, which count or number a vector's elements.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importElementCount(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
