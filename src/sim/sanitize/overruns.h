#pragma once

#include "sim/sanitize/reporter.h"
#include "sim/sanitize/variables.h"

namespace swell::sim {
/// Reports the lanes that touch a gap between two variables of LDS or private memory, and returns them. Compilers widen
/// reads and atomics, so of those only the first byte counts.
uint64_t findOverruns(const Access& access, const Step& step, const Variables& variables, Reporter& reporter);
}  // namespace swell::sim
