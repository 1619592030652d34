#pragma once

#include <string>
#include <string_view>

namespace swell {
/// A C++ or OpenCL symbol as its source spells it. Any other name stays as it is.
std::string demangled(std::string_view name);
}  // namespace swell
