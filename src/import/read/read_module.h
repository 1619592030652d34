#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <memory>
#include <span>
#include <vector>

#include "support/input.h"

namespace llvm {
class LLVMContext;
class MemoryBuffer;
class Module;
}  // namespace llvm

namespace swell {
struct Options;

/// A verified module as LLVM holds it, with the triple and the data layout of its target.
struct SourceModule {
  SourceModule();
  SourceModule(SourceModule&&) noexcept;
  ~SourceModule();

  std::unique_ptr<llvm::LLVMContext> context;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> libraryFiles;
  std::unique_ptr<llvm::Module> module;
  /// The other inputs and the libraries, from which definitions move into `module`.
  std::vector<std::unique_ptr<llvm::Module>> donors;
  std::string chipOfTriple;
  bool hasUsableDebugInfo = true;
};

bool isBitcode(std::string_view bytes);

/// Reads the first input into `module`, and the others into `donors`. Throws an Error for anything that LLVM's reader
/// or verifier rejects. Bitcode must outlive the result.
SourceModule readModules(std::span<const Input> inputs, const Options& options);

/// Adds a donor. The bodies of bitcode stay unread, and nothing is verified. Call it under `guarded`.
llvm::Module& readLibrary(SourceModule& source, std::string_view bytes, const Options& options);

/// Turns a crash in `work`, which runs LLVM's reader, into an Error. What `source` holds is then given up.
void guarded(SourceModule& source, const Options& options, llvm::function_ref<void()> work);
}  // namespace swell
