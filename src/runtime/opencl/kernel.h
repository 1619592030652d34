#pragma once

#include "runtime/opencl/program.h"

namespace swell::opencl {
/// What a launch takes from a kernel's arguments at the time that it is enqueued.
struct BoundArguments {
  std::vector<uint8_t> block;
  size_t ldsBytes = 0;                           ///< the kernel's own, and its local arguments
  std::vector<std::shared_ptr<Object>> objects;  ///< which the block points into
};

class Kernel : public ObjectOf<Kernel, cl_kernel, CL_INVALID_KERNEL> {
 public:
  Kernel(std::shared_ptr<Program> program, std::shared_ptr<const Executable> executable, const swell_kernel& code);
  ~Kernel() override { --program->kernelCount; }
  std::shared_ptr<Kernel> clone() const;

  /// Throws CL_INVALID_ARG_INDEX.
  const swell_parameter& parameter(cl_uint index) const;
  void setArgument(cl_uint index, size_t size, const void* value);
  void setSharedPointer(cl_uint index, const void* pointer);
  /// Throws unless all are set.
  BoundArguments bindArguments() const;
  /// With the local arguments that are set so far.
  size_t ldsBytes() const;

  const std::shared_ptr<Program> program;
  const std::shared_ptr<const Executable> executable;
  const swell_kernel& code;

 private:
  struct Argument {
    std::vector<uint8_t> bytes;  ///< empty until it is set
    size_t localBytes = 0;
    /// The specification forbids a kernel to keep its arguments alive.
    std::optional<std::weak_ptr<Object>> object;
  };

  Argument bufferArgument(cl_mem handle) const;
  Argument imageArgument(cl_mem handle, const swell_parameter& parameter) const;
  Argument samplerArgument(cl_sampler handle) const;
  Argument readArgument(const swell_parameter& parameter, size_t size, const void* value) const;

  mutable std::mutex mutex_;
  std::vector<Argument> arguments_;
};
}  // namespace swell::opencl
