#pragma once

#include <string>
#include <string_view>

namespace swell {
struct Options;

/// Runs the passes that -run-pass names on the text form of generic IR, and returns that text again.
std::string runOnGenericText(std::string_view text, const Options& options, std::string& log);
}  // namespace swell
