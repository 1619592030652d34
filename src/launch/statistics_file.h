#pragma once

#include <span>
#include <string>

#include "sim/simulate.h"

namespace swell::sim {
/// A JSON list with an object for each launch.
std::string toJson(std::span<const Statistics> launches);
/// The same, with each launch's kernel, grid and block.
std::string toJson(std::span<const LaunchRecord> launches);
}  // namespace swell::sim
