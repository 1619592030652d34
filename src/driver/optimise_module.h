#pragma once

#include <string>

#include "driver/stopwatch.h"

namespace swell {
struct Module;
struct Target;

/// What --optimize does between import and the back end.
/// Needs: every body imported, with Options::runsOptimiser.
/// Leaves: only the symbols that are reached, renumbered, and generic code such as import leaves without that option.
void optimiseModule(Module& module, const Target& target, std::string& log, Stopwatch& stopwatch);
}  // namespace swell
