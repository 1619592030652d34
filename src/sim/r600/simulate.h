#pragma once

#include <string_view>

#include "sim/simulate.h"

namespace swell::r600 {
/// Runs one launch on an R600 object file, as `sim::simulate` does. It counts a control-flow instruction, a group and
/// a fetch as one instruction each, and has no timing model.
sim::Statistics simulate(std::string_view code, const sim::Launch& launch, const sim::Options& options);
}  // namespace swell::r600
