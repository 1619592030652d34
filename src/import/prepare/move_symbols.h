// Modules that share a context share their types and constants, so a definition can move between them as it is.
#pragma once

#include <llvm/IR/Module.h>

namespace swell {
/// The symbol of that name that other modules can refer to, or null.
llvm::GlobalValue* findShared(llvm::Module& module, llvm::StringRef name);

/// Makes every use of `old` one of `replacement`. Throws an Error if their address spaces differ.
void redirect(llvm::GlobalValue& old, llvm::Constant& replacement);

/// Takes the place of the shared symbol of its name, which is erased. A local name gives way.
void moveInto(llvm::Module& module, llvm::GlobalValue& symbol);
}  // namespace swell
