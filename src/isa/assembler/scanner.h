#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "support/text.h"

namespace swell {
/// A cursor in assembly text. Every call first passes blanks and comments, but only `endLine` passes a line's end.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  size_t position() { return skipBlanks(), at_; }
  void rewind(size_t position) { at_ = position; }

  bool atEnd() { return position() == text_.size(); }
  bool atLineEnd() { return atEnd() || text_[at_] == '\n'; }
  /// Throws an Error unless the line is used up.
  void endLine();
  /// Up to the end of the line, comments included.
  std::string_view takeRestOfLine();
  /// The whole lines before the one that starts with `word`, where the cursor stops.
  std::string_view takeLinesBefore(std::string_view word);

  /// Zero at the end of the text.
  char peek() { return atEnd() ? '\0' : text_[at_]; }
  bool lookingAt(std::string_view marks) { return text_.substr(position()).starts_with(marks); }
  bool accept(std::string_view marks) { return lookingAt(marks) && (at_ += marks.size(), true); }
  void expect(std::string_view marks);

  /// A run of letters, digits, '_', '.' and '$'; empty if there is none.
  std::string_view peekWord();
  std::string_view takeWord();
  bool acceptWord(std::string_view word) { return peekWord() == word && (at_ += word.size(), true); }
  /// A word or a string in quotes.
  std::string takeName();
  std::string takeString();
  /// A number with a point or an exponent, if one comes next.
  bool acceptFloat(double& number);
  /// The commas outside brackets before the end of the instruction.
  unsigned countCommas();

  unsigned lineOf(size_t position) const;
  /// Throws an Error with the line and the column.
  [[noreturn]] void refuseAt(size_t position, std::string message) const;
  template <class... Args>
  [[noreturn]] void refuse(Pattern<Args...> pattern, const Args&... args) {
    refuseAt(position(), swell::format(pattern, args...));
  }
  /// "expected WHAT, but found ...".
  [[noreturn]] void refuseExpecting(std::string_view what);

 private:
  void skipBlanks();
  size_t lineEnd(size_t from) const { return std::min(text_.size(), text_.find('\n', from)); }

  std::string_view text_;
  size_t at_ = 0;
};

constexpr bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
}  // namespace swell
