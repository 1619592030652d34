// Which subject each intrinsic belongs to.
#pragma once

#include "import/body/body.h"

namespace swell {
Imported importIntrinsic(Body& body, const llvm::CallInst& call, const llvm::Function& callee);
}  // namespace swell
