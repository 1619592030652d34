#pragma once

#include "driver/parse_options.h"

namespace swell {
/// Reads the files that the request names, calls the library, and writes and prints what comes back.
/// Returns the exit status, or throws an Error.
int execute(Command command, const Request& request);
}  // namespace swell
