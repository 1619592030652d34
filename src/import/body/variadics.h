// Variable numbers of arguments. As with llc, the caller lays the extra ones side by side in its frame, each at a
// multiple of four bytes, and passes their flat address as one more argument. A va_list is such an address.
#pragma once

#include "import/body/body.h"

namespace swell {
/// Stores the arguments that the callee's type does not name, and returns their address.
Operand storeExtraArguments(Body& body, const llvm::CallInst& call);
/// llvm.va_start and llvm.va_copy.
void importListStart(Body& body, const llvm::CallInst& call);
Imported importNextArgument(Body& body, const llvm::VAArgInst& next);
}  // namespace swell
