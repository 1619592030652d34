#pragma once

#include "sim/r600/dispatch.h"
#include "sim/simulate.h"

namespace swell::r600 {
/// Runs one launch of an R600 kernel, as `sim::simulate` does. It counts a control-flow instruction, a group and
/// a fetch as one instruction each, and has no timing model.
sim::Statistics simulate(const Dispatch& dispatch, const sim::Options& options);
}  // namespace swell::r600
