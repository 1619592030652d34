#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/sanitize/findings.h"
#include "sim/simulate.h"

namespace swell::report {
/// A code object, and launches of it that have run with Options::profiles, and with Options::modelsTime if the page is
/// to show stalls.
struct ProfiledCode {
  std::string_view code;
  std::span<const sim::LaunchRecord> launches;
  std::span<const sim::Finding> findings;
};

/// Gives the text of a file that the code object's line table names, or nothing if it is not at hand.
using SourceReader = std::function<std::optional<std::string>(const std::string& path)>;
/// Looks where the line table says.
std::optional<std::string> readSourceFile(const std::string& path);

/// One HTML page that needs no other file. Throws an Error for code that is damaged, or for the R600 family.
std::string renderReport(std::span<const ProfiledCode> codes, std::string_view title, const SourceReader& readSource);
}  // namespace swell::report
