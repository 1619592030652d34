#include "support/input.h"

#include <iconv.h>

#include <algorithm>
#include <cctype>

#include "support/error.h"

namespace swell {
namespace {
std::string fromUtf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char *from = bytes.data(), *to = text.data();
  size_t unread = bytes.size(), room = text.size();
  const iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  const bool isValid = ::iconv(converter, &from, &unread, &to, &room) != size_t(-1);
  ::iconv_close(converter);
  if (!isValid) fail("the file starts as UTF-16 does, but cannot be read as such");
  text.resize(text.size() - room);
  return text;
}
}  // namespace

std::string namesOf(std::span<const Input> inputs) {
  std::string names;
  for (const Input& input : inputs) append(names, "{}{}", names.empty() ? "" : ", ", input.name);
  return names;
}

std::string plainText(std::string_view bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  std::string text(bytes);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) text = fromUtf16(std::move(text));
  size_t kept = text.find('\r');
  if (kept == text.npos) return text;
  for (size_t at = kept; at < text.size(); ++at) {
    const bool isReturn = text[at] == '\r';
    if (!isReturn || text[at + 1] != '\n') text[kept++] = isReturn ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

bool hasEnding(std::string_view name, std::string_view ending) {
  const auto small = [](unsigned char letter) { return char(std::tolower(letter)); };
  return name.size() >= ending.size() &&
         std::ranges::equal(name.substr(name.size() - ending.size()), ending, {}, small);
}
}  // namespace swell
