#pragma once

#include <string>

namespace swell {
struct Module;

namespace r600 {
/// The object file of a module whose kernels have passed the R600 stage, which leaves each one's code in its symbol.
std::string writeCodeObject(const Module& module);
/// The listing of that file.
std::string writeAssembly(const Module& module);
}  // namespace r600
}  // namespace swell
