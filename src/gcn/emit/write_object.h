#pragma once

#include <span>
#include <string>

#include "gcn/emit/encode_function.h"

namespace swell {
struct Module;

// `code` has an entry for each of Module::functions, whose resources include their callees'.

/// A shared object that ROCm loads as it is, or with -c a relocatable one.
std::string writeCodeObject(const Module& module, std::span<const EncodedFunction> code, const Target& target);
/// Text from which LLVM's assembler, or Swell's, makes the same code.
std::string writeAssembly(const Module& module, std::span<const EncodedFunction> code, const Target& target);
}  // namespace swell
