// The intrinsics that say how to round: constrained floating point, conversions to half, and fixed point.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importRoundingIntrinsic(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
