// MFMA and WMMA.
#pragma once

#include "import/body/body.h"

namespace swell {
Imported importMatrix(Body& body, const llvm::CallInst& call, llvm::StringRef name);
}  // namespace swell
