#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/simulate.h"

namespace swell::report {
/// A launch that has run with Options::profiles, and with Options::modelsTime if the page is to show stalls.
struct ProfiledLaunch {
  std::string kernel;
  std::array<uint32_t, 3> grid = {1, 1, 1}, block = {1, 1, 1};
  sim::Statistics statistics;
};

/// Gives the text of a file that the code object's line table names, or nothing if it is not at hand.
using SourceReader = std::function<std::optional<std::string>(const std::string& path)>;

/// One HTML page that needs no other file. Throws an Error for code that is damaged, or for the R600 family.
std::string renderReport(std::string_view code, std::string_view title, std::span<const ProfiledLaunch> launches,
                         const SourceReader& readSource);
}  // namespace swell::report
