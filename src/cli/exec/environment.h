#pragma once

#include <string>

#include "driver/parse_options.h"

namespace swell {
/// Changes this process's environment so that its children load Swell's runtimes, which take the request's flags and
/// write to the journal in `journalFolder`. Throws an Error if the runtimes are not installed.
void pointEnvironmentAtSimulator(const Request& request, const std::string& journalFolder);
}  // namespace swell
