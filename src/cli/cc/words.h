// Commands as clang prints them, and as response files hold them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swell::cc {
using Words = std::vector<std::string>;

/// Splits at white space outside quotes. A backslash keeps the next character as it is.
Words splitWords(std::string_view text);
/// With the words of each @FILE in its place.
Words expandResponseFiles(std::span<const std::string> words);

bool has(std::span<const std::string> words, std::string_view word);
/// The rest of the last word that starts so, or nothing.
std::string suffixAfter(std::span<const std::string> words, std::string_view prefix);
/// The word after the last `flag`, or nothing.
std::string valueOf(std::span<const std::string> words, std::string_view flag);
}  // namespace swell::cc
