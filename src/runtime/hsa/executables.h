#pragma once

#include <memory>

#include "runtime/hsa/runtime.h"

namespace swell::hsa {
struct LoadedKernel {
  std::shared_ptr<swell_module> module;  ///< which stays loaded while a dispatch runs
  const swell_kernel* kernel = nullptr;
};

/// The kernel of a packet's `kernel_object`. Throws a Refusal if there is none.
LoadedKernel kernelAt(uint64_t descriptorAddress);
}  // namespace swell::hsa
