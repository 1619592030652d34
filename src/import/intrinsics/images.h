// llvm.amdgcn.image.*
#pragma once

#include "import/body/body.h"

namespace swell {
Imported importImageAccess(Body& body, const llvm::CallInst& call, llvm::StringRef name);
}  // namespace swell
