// The intrinsics that ask where a work-item is, or where a pointer leads.
#pragma once

#include "import/body/body.h"

namespace swell {
std::optional<Imported> importDispatchValue(Body& body, const llvm::CallInst& call, llvm::Intrinsic::ID id);
}  // namespace swell
