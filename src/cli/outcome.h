// How the commands call the C API.
#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/input.h"
#include "swell/swell.h"

namespace swell {
class Outcome {
 public:
  explicit Outcome(swell_result* result) : result_(result, swell_result_free) {}

  bool succeeded() const { return swell_result_ok(result_.get()); }
  std::string_view operator[](uint32_t part) const {
    size_t size = 0;
    const char* const bytes = swell_result_part(result_.get(), part, &size);
    return {bytes, size};
  }
  const swell_result* get() const { return result_.get(); }
  void print(uint32_t part) const { std::fwrite((*this)[part].data(), 1, (*this)[part].size(), stderr); }

 private:
  std::unique_ptr<swell_result, void (*)(swell_result*)> result_;
};

/// With a null at the end.
inline std::vector<const char*> cStringsOf(std::span<const std::string> words) {
  std::vector<const char*> strings;
  for (const std::string& word : words) strings.push_back(word.c_str());
  strings.push_back(nullptr);
  return strings;
}

inline Outcome compileTogether(std::span<const Input> inputs, std::span<const std::string> flags) {
  std::vector<swell_input> given;
  for (const Input& input : inputs) given.push_back({input.bytes.data(), input.bytes.size(), input.name.c_str()});
  return Outcome(swell_compile_together(given.data(), given.size(), cStringsOf(flags).data()));
}
}  // namespace swell
