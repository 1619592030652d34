#pragma once

#include "driver/parse_options.h"

namespace swell {
/// The kernels and shaders of a code object as a table, as JSON, or as a launch file to start from.
std::string describe(std::string_view code, const InfoOptions& options);
}  // namespace swell
