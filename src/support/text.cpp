#include "support/text.h"

#include <charconv>

namespace swell {
void FormatArg::appendTo(std::string& out, bool inHex) const {
  if (kind_ == Kind::Text) {
    out += text_;
  } else if (kind_ == Kind::Character) {
    out += static_cast<char>(number_);
  } else {
    char digits[24];
    char* const limit = digits + sizeof digits;
    char* const end = kind_ == Kind::Signed && !inHex ? std::to_chars(digits, limit, static_cast<int64_t>(number_)).ptr
                                                      : std::to_chars(digits, limit, number_, inHex ? 16 : 10).ptr;
    out.append(digits, end);
  }
}

void appendFormatted(std::string& out, std::string_view pattern, std::initializer_list<FormatArg> args) {
  const FormatArg* next = args.begin();
  while (!pattern.empty()) {
    const bool inHex = pattern.starts_with("{x}");
    if (next != args.end() && (inHex || pattern.starts_with("{}"))) {
      (next++)->appendTo(out, inHex);
      pattern.remove_prefix(inHex ? 3 : 2);
    } else {
      out += pattern.front();
      pattern.remove_prefix(1);
    }
  }
}
}  // namespace swell
