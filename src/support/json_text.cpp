#include "support/json_text.h"

#include "support/text.h"

namespace swell {
namespace {
/// The bytes of the character beyond ASCII that `text` starts with, or 0 if it is malformed.
size_t characterBytes(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
  if (!length || length > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kLeast[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}
}  // namespace

std::string jsonString(std::string_view text) {
  std::string out = "\"";
  for (size_t at = 0; at < text.size(); ++at) {
    const auto code = static_cast<uint8_t>(text[at]);
    if (code >= 0x80) {
      const size_t length = characterBytes(text.substr(at));
      out += length ? text.substr(at, length) : "\\ufffd";
      if (length) at += length - 1;
    } else if (code < ' ' || std::string_view("\"\\<>&").find(text[at]) != text.npos) {
      append(out, "\\u00{:x}{:x}", code >> 4, code & 15);
    } else {
      out += text[at];
    }
  }
  return out + '"';
}
}  // namespace swell
