#pragma once

#include <memory>

#include <span>
#include "support/input.h"
#include "target/target.h"

namespace swell {
class SourceImporter;
struct Module;

/// Reads LLVM IR, as text or bitcode, into generic code. Bodies come one by one, so that threads can compile some while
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
  ~ModuleImporter();

  /// The constructor has only had LLVM read and verify. This sets up the module, for the bodies.
  void start();
  const Target& target() const;
  /// Imports what is still missing of the function at that position. Safe from many threads.
  void complete(size_t position);

 private:
  std::unique_ptr<SourceImporter> importer_;
};
}  // namespace swell
