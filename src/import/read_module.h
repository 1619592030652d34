#pragma once

#include <memory>
#include <string_view>

namespace llvm {
class LLVMContext;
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
  std::unique_ptr<llvm::Module> module;
  bool hasUsableDebugInfo = true;
};

bool isBitcode(std::string_view bytes);

/// Throws an Error for anything that LLVM's reader or verifier rejects. Bitcode must outlive the result.
SourceModule readModule(std::string_view bytes, const Options& options);
}  // namespace swell
