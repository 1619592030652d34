#pragma once

#include <string_view>

namespace swell {
/// What stands in for hip/hip_runtime.h where ROCm is not installed: the core of the kernel language.
std::string_view hipHeader();
}  // namespace swell
