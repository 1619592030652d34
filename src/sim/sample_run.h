#pragma once

#include "sim/dispatch.h"
#include "sim/simulate.h"

namespace swell::sim {
/// Runs only the workgroups from which the time on the card is taken, and then puts back what they wrote. Returns
/// false, with nothing changed, where that is not asked for or saves little, and where the sample faults, waits for
/// other workgroups or calls the host: then the whole launch has to run.
bool tryAsSample(Dispatch& dispatch, const Options& options, Statistics& statistics);
}  // namespace swell::sim
