#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

// fmt's patterns, checked when compiling. Only text.cpp pays for parsing the rest of fmt.
namespace swell {
template <class... Args>
using Pattern = fmt::format_string<const Args&...>;

void appendFormatted(std::string& out, fmt::string_view pattern, fmt::format_args args);

template <class... Args>
void append(std::string& out, Pattern<Args...> pattern, const Args&... args) {
  appendFormatted(out, pattern, fmt::make_format_args(args...));
}

template <class... Args>
std::string format(Pattern<Args...> pattern, const Args&... args) {
  std::string out;
  appendFormatted(out, pattern, fmt::make_format_args(args...));
  return out;
}
}  // namespace swell
