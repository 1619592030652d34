// MFMA and WMMA.
#pragma once

#include "import/body/body.h"

namespace swell {
/// A conversion with a scale or with stochastic rounding, which `name` names without "llvm.amdgcn.".
Imported importSmallFloatConversion(Body& body, const llvm::CallInst& call, llvm::StringRef name);
}  // namespace swell
