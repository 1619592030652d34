#pragma once

#include <string_view>

#include "sim/sanitize/findings.h"

namespace swell::sim {
/// The way back from toJson. Throws an Error for anything else.
Finding readFinding(std::string_view json);
}  // namespace swell::sim
