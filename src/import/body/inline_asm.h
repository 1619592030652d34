// Inline assembly and its constraints.
#pragma once

#include "import/body/body.h"

namespace swell {
Imported importInlineAsm(Body& body, const llvm::CallInst& call);
}  // namespace swell
