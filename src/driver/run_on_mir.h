#pragma once

#include <string>
#include <string_view>

namespace swell {
struct Options;

/// Reads MIR, verifies it, runs the passes that -run-pass names and prints the result. Appends to `log` what the
/// options ask to be shown.
std::string runOnMir(std::string_view text, const Options& options, std::string& log);
}  // namespace swell
