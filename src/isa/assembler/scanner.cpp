#include "isa/assembler/scanner.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace swell {
namespace {
bool isWordLetter(char letter) {
  return isDigit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_' || letter == '.' ||
         letter == '$';
}
}  // namespace

void Scanner::skipBlanks() {
  if (at_ == 0 && text_.starts_with("\xef\xbb\xbf")) at_ = 3;
  while (at_ < text_.size()) {
    const std::string_view rest = text_.substr(at_);
    if (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r') {
      ++at_;
    } else if (rest[0] == ';' || rest[0] == '#' || rest.starts_with("//")) {
      at_ = lineEnd(at_);
    } else if (rest.starts_with("/*")) {
      const size_t end = rest.find("*/", 2);
      if (end == rest.npos) refuseAt(at_, "this comment does not end");
      at_ += end + 2;
    } else {
      return;
    }
  }
}

void Scanner::endLine() {
  if (!atLineEnd()) refuseExpecting("the end of the line");
  accept("\n");
}

std::string_view Scanner::takeRestOfLine() {
  const size_t start = position();
  at_ = lineEnd(start);
  return text_.substr(start, at_ - start);
}

std::string_view Scanner::takeLinesBefore(std::string_view word) {
  const size_t start = at_;
  for (; at_ < text_.size(); at_ = lineEnd(at_) + 1) {
    const size_t first = std::min(text_.size(), text_.find_first_not_of(" \t", at_));
    if (text_.substr(first).starts_with(word)) return text_.substr(start, at_ - start);
  }
  refuseAt(start, format("no '{}' follows", word));
}

void Scanner::expect(std::string_view marks) {
  if (!accept(marks)) refuseExpecting(format("'{}'", marks));
}

std::string_view Scanner::peekWord() {
  size_t end = position();
  while (end < text_.size() && isWordLetter(text_[end])) ++end;
  return text_.substr(at_, end - at_);
}

std::string_view Scanner::takeWord() {
  const std::string_view word = peekWord();
  at_ += word.size();
  return word;
}

std::string Scanner::takeName() {
  if (peekWord().empty() && peek() != '"') refuseExpecting("a name");
  return peek() == '"' ? takeString() : std::string(takeWord());
}

std::string Scanner::takeString() {
  constexpr std::string_view kLetters = "bfnrt", kMeanings = "\b\f\n\r\t";
  const size_t start = position();
  expect("\"");
  std::string string;
  while (at_ < text_.size() && text_[at_] != '\n') {
    char letter = text_[at_++];
    if (letter == '"') return string;
    if (letter == '\\' && at_ < text_.size()) {
      const bool isHex = text_[at_] == 'x';
      const char* digits = text_.data() + at_ + isHex;
      unsigned code = 0;
      const char* end =
          std::from_chars(digits, text_.data() + std::min(text_.size(), at_ + 3), code, isHex ? 16 : 8).ptr;
      const size_t named = kLetters.find(text_[at_]);
      letter = end != digits ? static_cast<char>(code) : named < kLetters.size() ? kMeanings[named] : text_[at_];
      at_ = end != digits ? static_cast<size_t>(end - text_.data()) : at_ + 1;
    }
    string += letter;
  }
  refuseAt(start, "this string does not end on its line");
}

bool Scanner::acceptFloat(double& number) {
  const std::string_view word = peekWord();
  const size_t afterDigits = word.find_first_not_of("0123456789");
  if (afterDigits == 0 || afterDigits == word.npos || (word[afterDigits] != '.' && (word[afterDigits] | 0x20) != 'e'))
    return false;
  const auto [end, fault] = std::from_chars(word.data(), text_.data() + text_.size(), number);
  if (fault != std::errc()) refuse("'{}' is beyond the range of a double", word);
  at_ = static_cast<size_t>(end - text_.data());
  return true;
}

unsigned Scanner::countCommas() {
  const size_t start = position();
  unsigned commas = 0;
  for (int depth = 0; !atLineEnd() && !lookingAt("::"); ++at_) {
    const char letter = text_[at_];
    depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
    commas += letter == ',' && depth == 0;
  }
  rewind(start);
  return commas;
}

unsigned Scanner::lineOf(size_t position) const {
  const std::string_view before = text_.substr(0, position);
  return static_cast<unsigned>(1 + std::count(before.begin(), before.end(), '\n'));
}

void Scanner::refuseAt(size_t position, std::string message) const {
  const size_t lineStart = text_.substr(0, position).rfind('\n') + 1;
  throw Error{.message = std::move(message),
              .line = lineOf(position),
              .column = static_cast<unsigned>(position - lineStart + 1)};
}

void Scanner::refuseExpecting(std::string_view what) {
  if (atLineEnd()) refuse("expected {}, but the line ends", what);
  if (!peekWord().empty()) refuse("expected {}, but found '{}'", what, peekWord());
  if (peek() > ' ' && peek() < 0x7f) refuse("expected {}, but found '{}'", what, peek());
  refuse("expected {}, but found the byte 0x{:x}", what, static_cast<uint8_t>(peek()));
}
}  // namespace swell
