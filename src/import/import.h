#pragma once

#include <string_view>

#include "isa/target.h"

namespace swell {
struct Module;

/// Reads LLVM IR, as text or bitcode, into generic code, and returns the chip that it is for.
/// Needs: `module.options`. The chip is options.cpu and options.features, or else what the functions' attributes say;
/// where both speak, they must agree.
/// Leaves: symbols, and a function for each definition, its blocks reachable and in reverse post-order. Nothing of
/// LLVM stays in memory, and nothing points into `bytes`.
/// Cost: linear.
Target importModule(std::string_view bytes, std::string_view fileName, Module& module);
}  // namespace swell
