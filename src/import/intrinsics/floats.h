// LLVM's intrinsics on floats.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importFloatIntrinsic(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
