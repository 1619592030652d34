// What is done to LLVM's own form of the module before it is imported. None of it uses a pass of LLVM's.
#pragma once

#include <llvm/IR/Module.h>

#include "import/read/read_module.h"

namespace swell {
struct Target;

/// Moves everything from the donors into the module, and joins symbols of one name as a linker does.
void linkInputs(SourceModule& source);

/// Does the steps below, each only if the module needs it.
void prepareModule(SourceModule& source, const Target& target, const Options& options);

/// Points each use of an alias at what it stands for. A local function takes the name that it is exported under.
/// In a relocatable object, any other exported alias of a function becomes a function that calls it.
void resolveAliases(llvm::Module& module, const Options& options);

/// Makes the kernels `amdgcn.device.init` and `amdgcn.device.fini`, which a runtime runs on loading and unloading.
void gatherConstructors(llvm::Module& module);

/// Turns OpenCL's `printf` into stores to the runtime's buffer, which `__printf_alloc` hands out.
void lowerPrintf(llvm::Module& module);

/// Keeps what the kernels and the exported symbols reach, and takes from the libraries what that leaves undefined.
/// Cost: linear in what is reached, and in the number of symbols of each library that is opened.
void keepReached(SourceModule& source, const Target& target, const Options& options);

/// Where the rounding mode may change, ties each constrained operation to its place.
void pinRoundedOperations(llvm::Module& module);
}  // namespace swell
