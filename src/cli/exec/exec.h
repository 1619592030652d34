#pragma once

#include "driver/parse_options.h"

namespace swell {
/// `swell exec`: runs `request.inputs` with the simulator as its GPU. Returns the exit status, or ends this process by
/// the signal that ended the program.
int execProgram(const Request& request);
}  // namespace swell
