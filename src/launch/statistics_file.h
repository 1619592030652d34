#pragma once

#include <span>
#include <string>

#include "sim/simulate.h"

namespace swell::sim {
/// A JSON list with an object for each launch.
std::string toJson(std::span<const Statistics> launches);
}  // namespace swell::sim
