#pragma once

#include <llvm/TargetParser/Triple.h>

#include <string>

namespace swell {
struct Options;

/// What -mtriple says, or else the module, or else what suits the chip. LLVM 23's `amdgpu9.42` becomes `amdgcn`.
llvm::Triple chooseTriple(llvm::StringRef written, const Options& options);

/// "gfx942" for `amdgpu9.42`, "gfx9-4-generic" for `amdgpu9.4`, and nothing for a triple that names no chip.
std::string chipInTriple(llvm::StringRef triple);

/// The triple's own layout, with the alignments that the module states: its front end has laid out structs by those.
std::string chooseLayout(const llvm::Triple& triple, llvm::StringRef written);
}  // namespace swell
