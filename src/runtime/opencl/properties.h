#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <vector>

#include "runtime/opencl/api.h"

namespace swell::opencl {
/// A list of names and values that ends in 0. It is kept as it was given, since a query gives it back.
template <class Word>
class Properties {
 public:
  Properties() = default;
  /// Throws `code` for a name that is unknown or comes twice.
  Properties(const Word* list, std::initializer_list<Word> known, cl_int code) {
    if (!list) return;
    for (; *list; list += 2) {
      require(std::ranges::count(known, *list) && !find(*list), code);
      words_.insert(words_.end(), list, list + 2);
    }
    words_.push_back(0);
  }

  std::optional<Word> find(Word name) const {
    for (size_t at = 0; at + 1 < words_.size(); at += 2)
      if (words_[at] == name) return words_[at + 1];
    return {};
  }
  const std::vector<Word>& words() const { return words_; }

 private:
  std::vector<Word> words_;
};
}  // namespace swell::opencl
