#pragma once

#include <string>
#include <string_view>

namespace swell {
/// The whole file, or standard input for "-". Throws an Error that names the file.
std::string readFile(const std::string& path);

/// Replaces the file in one step, so that a failure leaves the old one as it was. "-" is standard output.
void writeFile(const std::string& path, std::string_view bytes);

/// What a message calls the input at `path`.
std::string displayName(const std::string& path);
}  // namespace swell
