#include "support/error.h"

namespace swell {
std::string Error::render() const {
  const std::string source = file.empty() ? "swell" : file;
  std::string text = source;
  if (line) append(text, ":{}", line);
  if (line && column) append(text, ":{}", column);
  text += ": error: ";
  if (!function.empty()) append(text, "in {}: ", function);
  append(text, "{}\n", message);
  for (const std::string& note : notes) append(text, "{}: note: {}\n", source, note);
  return text;
}

void failWith(fmt::string_view pattern, fmt::format_args args) {
  Error error;
  appendFormatted(error.message, pattern, args);
  throw error;
}

void failInternally(const char* claim, const char* file, int line) {
  fail("internal error, a bug in Swell: {} ({}:{})", claim, file, line);
}
}  // namespace swell
