#pragma once

#include <span>
#include <string>
#include <string_view>

namespace swell {
/// A file's contents, with what messages call it.
struct Input {
  std::string_view bytes;
  std::string name;
};

/// "a.bc, b.bc"
std::string namesOf(std::span<const Input> inputs);

/// The text as UTF-8 with line feeds, without a byte order mark. With such a mark, it may be UTF-16.
std::string plainText(std::string_view bytes);

/// Whether the name ends so, in small letters or in capitals. `ending` is in small letters.
bool hasEnding(std::string_view name, std::string_view ending);
}  // namespace swell
