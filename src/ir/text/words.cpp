#include "ir/text/words.h"

#include <charconv>

namespace swell::text {
std::string takeQuoted(const SourceText& source, std::string_view& text) {
  if (!skip(text, "\"")) source.reject(text, "expected a string in quotes");
  const size_t end = text.find('"');
  if (end == text.npos) source.reject(text, "this string is not closed");
  std::string bytes;
  for (size_t at = 0; at < end; ++at) {
    uint8_t byte = text[at];
    if (byte == '\\') {
      const char* const digits = text.data() + at + 1;
      if (at + 2 >= end || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2)
        source.reject(text.substr(at), "expected two hexadecimal digits after the backslash");
      at += 2;
    }
    bytes += char(byte);
  }
  text = text.substr(end + 1);
  return bytes;
}

int64_t numberIn(const SourceText& source, std::string_view word) {
  const std::optional<int64_t> number = parseInteger(word);
  if (!number) source.reject(word, "expected a number, not '{}'", word);
  return *number;
}

int64_t valueNamed(const SourceText& source, std::string_view word, std::string_view words) {
  int64_t value = 0;
  for (std::string_view rest = words; !rest.empty(); ++value)
    if (takeWord(rest) == word) return value;
  source.reject(word, "expected one of: {}", words);
}
}  // namespace swell::text
