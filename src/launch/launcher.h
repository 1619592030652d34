#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "launch/launch.h"
#include "object/code_object.h"
#include "object/r600/object_file.h"
#include "sim/simulate.h"

namespace swell::sim {
/// Runs launches of one code object, which it reads once. Each has a device of its own.
class Launcher {
 public:
  /// Throws an Error for damaged code.
  explicit Launcher(std::string_view code);

  /// Throws an Error for a launch that does not fit its kernel, or a KernelFault.
  Statistics run(const Launch& launch, const Options& options) const;

 private:
  Statistics runOnGcn(const Launch& launch, const Options& options) const;
  Statistics runOnR600(const Launch& launch, const Options& options) const;

  std::shared_ptr<const CodeObject> object_;
  std::optional<r600::ObjectFile> r600Object_;
};
}  // namespace swell::sim
