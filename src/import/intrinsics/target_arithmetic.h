// The targets' arithmetic that becomes generic instructions.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importTargetArithmetic(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
