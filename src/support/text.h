#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace swell {
/// One value for a `{}` of `format`: text, a character or an integer.
class FormatArg {
 public:
  FormatArg(std::string_view text) : kind_(Kind::Text), text_(text) {}
  FormatArg(const std::string& text) : FormatArg(std::string_view(text)) {}
  FormatArg(const char* text) : FormatArg(std::string_view(text)) {}
  FormatArg(char character) : kind_(Kind::Character), number_(static_cast<uint64_t>(character)) {}
  template <class T>
    requires std::is_integral_v<T>
  FormatArg(T number)
      : kind_(std::is_signed_v<T> ? Kind::Signed : Kind::Unsigned), number_(static_cast<uint64_t>(number)) {}

  void appendTo(std::string& out, bool inHex) const;

 private:
  enum class Kind : uint8_t { Text, Character, Signed, Unsigned };
  Kind kind_;
  std::string_view text_;
  uint64_t number_ = 0;
};

/// Replaces each `{}` by the next argument, and `{x}` by it in hexadecimal. Other braces stay as they are.
/// Debian 12's C++ library has no <format>, and this header costs a tenth of its time to compile.
void appendFormatted(std::string& out, std::string_view pattern, std::initializer_list<FormatArg> args);

template <class... Args>
void append(std::string& out, std::string_view pattern, const Args&... args) {
  appendFormatted(out, pattern, {FormatArg(args)...});
}

template <class... Args>
std::string format(std::string_view pattern, const Args&... args) {
  std::string out;
  appendFormatted(out, pattern, {FormatArg(args)...});
  return out;
}
}  // namespace swell
