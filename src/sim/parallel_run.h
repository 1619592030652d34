#pragma once

#include "sim/dispatch.h"
#include "sim/simulate.h"

namespace swell::sim {
/// Tries the launch on several threads, each of which records the memory that it touches. If no thread touched what
/// another wrote, the result is that of one thread, and it returns true. Otherwise, and on a fault, it puts memory back
/// as it was and returns false.
bool tryInParallel(Dispatch& dispatch, const Options& options, Statistics& statistics);
}  // namespace swell::sim
