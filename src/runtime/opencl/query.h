#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/opencl/api.h"

namespace swell::opencl {
/// Where a clGet...Info function puts its answer.
struct Query {
  size_t room;
  void* place;
  size_t* sizePlace;

  void bytes(const void* data, size_t size) const {
    require(!place || size <= room, CL_INVALID_VALUE);
    if (place && size) std::memcpy(place, data, size);
    if (sizePlace) *sizePlace = size;
  }
  /// The type is always named, because its size is part of the answer.
  template <class Value>
  void value(std::type_identity_t<Value> answer) const {
    bytes(&answer, sizeof(Value));
  }
  template <class Value>
  void list(const std::vector<Value>& answer) const {
    bytes(answer.data(), answer.size() * sizeof(Value));
  }
  void text(const std::string& answer) const { bytes(answer.c_str(), answer.size() + 1); }
  void emptyList() const { bytes(nullptr, 0); }
  [[noreturn]] void unknown() const { throw Failure{CL_INVALID_VALUE}; }
};

inline std::string joined(const std::vector<std::string>& words, char separator) {
  std::string text;
  for (const std::string& word : words) text += text.empty() ? word : separator + word;
  return text;
}

inline cl_name_version namedVersion(const std::string& name, cl_version version) {
  cl_name_version entry{.version = version};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

inline std::vector<cl_name_version> withVersion(const std::vector<std::string>& names, cl_version version) {
  std::vector<cl_name_version> entries;
  for (const std::string& name : names) entries.push_back(namedVersion(name, version));
  return entries;
}
}  // namespace swell::opencl
