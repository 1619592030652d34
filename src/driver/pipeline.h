#pragma once

#include <string>
#include <vector>

#include "driver/pass.h"
#include "driver/stopwatch.h"

namespace swell {
struct Module;
struct Options;

using PassList = std::vector<const Pass*>;

/// The passes of a compilation, up to where -stop-after or -stop-before says. "NAME,1" is a pass's second run, and
/// "import" and then "optimize" come before them all.
PassList compilationPasses(const Options& options, const Target& target);

/// The passes that -run-pass names. Throws an Error for an unknown name.
PassList namedPasses(const Options& options);

/// Times, prints and verifies what a pass has just done, as the module's options ask.
void closePass(std::string_view name, const Function& function, const Target& target, std::string& log,
               Stopwatch& stopwatch);

/// Runs the passes, verifying, printing and timing as the module's options ask, and appends what is to be shown to
/// `log`.
void runPasses(const PassList& passes, Function& function, const Target& target, std::string& log,
               Stopwatch& stopwatch);

/// Verifies each function, runs those that -run-pass names on it, and returns what is to be shown.
std::string runNamedPasses(Module& module, const Target& target);
}  // namespace swell
