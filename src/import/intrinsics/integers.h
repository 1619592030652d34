// LLVM's intrinsics on integers, and the reductions of vectors.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importIntegerIntrinsic(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
