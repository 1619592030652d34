#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <span>
#include "import/read/text_outline.h"
#include "support/input.h"
#include "target/target.h"

namespace swell {
class SourceImporter;
struct Module;

/// Reads LLVM IR, as text or bitcode, into generic code. Bodies come in batches, so that threads can compile some while
/// others are read, and each while it is still in the cache.
/// Needs: `module.options`. The chip is options.cpu and options.features, or else what the functions' attributes say;
/// where both speak, they must agree. The input must outlive the importer.
/// Leaves: symbols, and a function for each definition, its blocks reachable and in reverse post-order. Nothing in the
/// module points into LLVM or into the input.
/// Cost: linear.
class ModuleImporter {
 public:
  /// Several inputs are linked into one module.
  ModuleImporter(std::span<const Input> inputs, Module& module);
  /// Reads each part by itself. That gives the same module as the whole text, or else an Error that need not be true of
  /// the whole.
  ModuleImporter(TextParts text, Module& module);
  ~ModuleImporter();

  /// The constructor has only had LLVM read and verify. This sets up the module, for the batches.
  void start();
  const Target& target() const;
  bool readsInParts() const { return !text_.parts.empty(); }
  size_t batchCount() const;
  /// Calls `use` with the position of each function of the batch, once that function is complete. Different batches may
  /// be taken on different threads.
  void importBatch(size_t batch, const std::function<void(size_t)>& use);

 private:
  Module& module_;
  TextParts text_;
  std::unique_ptr<SourceImporter> first_;
};
}  // namespace swell
