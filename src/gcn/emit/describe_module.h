#pragma once

#include <string>

#include "ir/module.h"
#include "object/descriptor_directives.h"

// What a code object says about a module's kernels and shaders, for the writers of objects and of assembly alike.
namespace swell {
struct KernelDescription {
  KernelDescriptor descriptor;  ///< without its entry offset
  RegisterCounts counts;
};
/// Throws an Error if the kernel needs more than a descriptor can ask for.
KernelDescription describeKernel(const Function& kernel, uint64_t codeBytes, const Target& target);

/// MessagePack; empty for an operating system that has no metadata.
std::string writeMetadata(const Module& module, const Target& target);

/// Kernels and shaders start at a multiple of 256 bytes.
unsigned entryAlignLog2(const Function& function);
}  // namespace swell
