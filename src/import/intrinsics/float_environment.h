// The intrinsics that read and change the rounding mode and the rest of the MODE register.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importFloatEnvironment(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
