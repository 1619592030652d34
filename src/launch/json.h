#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace swell::sim {
/// A JSON value that knows its place in the text. A number keeps its spelling, so that 64-bit integers stay exact.
struct Json {
  enum class Kind : uint8_t { Null, Boolean, Number, String, List, Object };
  Kind kind = Kind::Null;
  unsigned line = 1, column = 1;
  std::string text;
  std::string key;          ///< under which its object holds it
  std::vector<Json> items;  ///< of a list or an object

  /// An object's member, or null.
  const Json* find(std::string_view name) const;

  /// Throws an Error at this value's place.
  template <class... Args>
  [[noreturn]] void reject(Pattern<Args...> pattern, const Args&... args) const {
    throw Error{.message = swell::format(pattern, args...), .line = line, .column = column};
  }
};

/// Takes UTF-8, or UTF-16 with a byte-order mark. Throws an Error with a line and a column.
Json parseJson(std::string_view text);
}  // namespace swell::sim
