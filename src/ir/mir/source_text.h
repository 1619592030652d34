#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "support/error.h"

// The reader of MIR works on views into the file, so that any piece of text can tell its own line and column.
namespace swell {
class SourceText {
 public:
  explicit SourceText(std::string_view all) : all_(all) {}

  /// `where` is a view into the file.
  template <class... Args>
  [[noreturn]] void reject(std::string_view where, Pattern<Args...> pattern, const Args&... args) const {
    rejectAt(where, swell::format(pattern, args...));
  }

  /// The place of the first `wanted` outside brackets, quotes and /* comments */, or the size of `text`.
  size_t findOutside(std::string_view text, std::string_view wanted) const;
  /// The trimmed parts between such commas.
  std::vector<std::string_view> splitList(std::string_view text) const;

 private:
  [[noreturn]] void rejectAt(std::string_view where, std::string message) const;

  std::string_view all_;
};

std::string_view trimmed(std::string_view text);
/// Removes and returns the first line, without its newline.
std::string_view takeLine(std::string_view& text);
/// Removes and returns the first word, and drops the spaces after it.
std::string_view takeWord(std::string_view& text);
/// Removes and returns the letters, digits, underscores and hyphens at the front.
std::string_view takeName(std::string_view& text);
bool skip(std::string_view& text, std::string_view prefix);
/// All of `text` as a decimal or hexadecimal integer of up to 64 bits.
std::optional<int64_t> parseInteger(std::string_view text);
}  // namespace swell
