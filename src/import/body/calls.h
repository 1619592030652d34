// What crosses a function's edge: parameters, results and calls.
#pragma once

#include "import/body/body.h"

namespace swell {
void importParameters(Body& body);
void importReturn(Body& body, const llvm::ReturnInst& exit);
Imported importCall(Body& body, const llvm::CallInst& call);
void importChainCall(Body& body, const llvm::CallInst& call);
}  // namespace swell
