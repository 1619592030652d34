// The intrinsics for special accesses through a pointer.
#pragma once

#include "import/body/body.h"
#include "import/builders/atomic_builder.h"

namespace swell {
Imported importLoadToLds(Body& body, const llvm::CallInst& call);
Imported importTransposingLoad(Body& body, const llvm::CallInst& call, Op op);
/// llvm.amdgcn.{global,flat}.atomic.f{min,max}.num, which ask for the hardware's instruction on any memory.
Imported importAtomicExtreme(Body& body, const llvm::CallInst& call, Update extreme);
}  // namespace swell
