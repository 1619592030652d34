#pragma once

#include "runtime/opencl/compiler.h"
#include "runtime/opencl/context.h"

namespace swell::opencl {
/// A code object, loaded into the device.
class Executable {
 public:
  explicit Executable(swell_module* module) : module(module) {}
  Executable(const Executable&) = delete;
  ~Executable();

  /// Without constructors and destructors.
  std::vector<const swell_kernel*> kernels() const;
  size_t variableBytes() const;

  swell_module* const module;
};

class Program : public ObjectOf<Program, cl_program, CL_INVALID_PROGRAM> {
 public:
  /// What the last build, compilation or link left.
  struct State {
    cl_build_status status = CL_BUILD_NONE;
    std::string options, log;
    std::shared_ptr<const Binary> binary = std::make_shared<Binary>();
    std::shared_ptr<const Executable> executable;
  };
  enum class Origin : uint8_t { Source, Binary, Link };

  Program(std::shared_ptr<Context> context, Origin origin, std::string source = {}, Binary binary = {});

  State state() const;
  /// Throws CL_INVALID_PROGRAM_EXECUTABLE if there is none.
  std::shared_ptr<const Executable> executable() const;
  /// Replaces the state by what `make` gives, loading it if it is an executable. False if either fails.
  bool rebuild(const std::string& options, const std::function<Compilation()>& make);

  const std::shared_ptr<Context> context;
  const Origin origin;
  const std::string source;
  std::atomic<size_t> kernelCount = 0;  ///< while it has any, it cannot be built again

 private:
  mutable std::mutex mutex_;
  State state_;
};
}  // namespace swell::opencl
