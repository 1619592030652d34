#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "api/result.h"

// Reads what a caller of the C API hands over.
namespace swell {
/// A caller built against another release passes a shorter or a longer struct. What it lacks is zero.
template <class Struct>
Struct readVersioned(const Struct& given, std::string_view name, size_t firstSize) {
  if (given.struct_size < firstSize) fail("set struct_size of the {} to sizeof({})", name, name);
  const auto* const bytes = reinterpret_cast<const char*>(&given);
  const size_t known = std::min(given.struct_size, sizeof(Struct));
  if (std::any_of(bytes + known, bytes + given.struct_size, [](char byte) { return byte != 0; }))
    fail("the {} sets a field that Swell {} does not know", name, swell_version());
  Struct copy{};
  std::memcpy(&copy, bytes, known);
  return copy;
}

inline std::vector<std::string> readFlags(const char* const* flags) {
  std::vector<std::string> words;
  for (const char* const* flag = flags; flag && *flag; ++flag) words.emplace_back(*flag);
  return words;
}

inline Input readInput(const void* input, size_t size, const char* name) {
  if (!input && size) fail("the input is NULL, but its size is {}", size);
  const std::string shown = name && *name ? name : "<input>";
  if (!size) throw Error{.message = "the file is empty", .file = shown};
  return {{static_cast<const char*>(input), size}, shown};
}
}  // namespace swell
