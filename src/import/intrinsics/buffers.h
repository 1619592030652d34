// The intrinsics that reach memory through a buffer descriptor.
#pragma once

#include "import/body/body.h"

namespace swell {
Imported makeDescriptor(Body& body, const llvm::CallInst& call);
std::optional<Imported> importBufferAccess(Body& body, const llvm::CallInst& call, llvm::StringRef name);
}  // namespace swell
