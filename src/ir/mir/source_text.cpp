#include "ir/mir/source_text.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {
bool isSpace(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

bool isNameLetter(char letter) {
  return (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '_' ||
         letter == '-';
}

std::string_view takeFirst(std::string_view& text, size_t count) {
  const std::string_view first = text.substr(0, count);
  text.remove_prefix(first.size());
  return first;
}
}  // namespace

void SourceText::rejectAt(std::string_view where, std::string message) const {
  const bool isInside = where.data() >= all_.data() && where.data() <= all_.data() + all_.size();
  const std::string_view before = all_.substr(0, isInside ? static_cast<size_t>(where.data() - all_.data()) : 0);
  throw Error{.message = std::move(message),
              .line = 1 + static_cast<unsigned>(std::count(before.begin(), before.end(), '\n')),
              .column = static_cast<unsigned>(before.size() - before.rfind('\n'))};
}

size_t SourceText::findOutside(std::string_view text, std::string_view wanted) const {
  size_t depth = 0, opening = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (depth == 0 && rest.starts_with(wanted)) return at;
    const char letter = text[at];
    if (letter == '"' || letter == '`' || rest.starts_with("/*")) {
      const size_t length = letter == '/' ? rest.find("*/", 2) : rest.find(letter, 1);
      if (length == std::string_view::npos)
        reject(rest, "this {} is not closed", letter == '/' ? "comment" : "quotation");
      at += length + (letter == '/');
    } else if (letter == '(' || letter == '[') {
      if (depth++ == 0) opening = at;
    } else if (letter == ')' || letter == ']') {
      if (depth-- == 0) reject(rest, "'{}' closes nothing", letter);
    }
  }
  if (depth) reject(text.substr(opening), "'{}' is not closed", text[opening]);
  return text.size();
}

std::vector<std::string_view> SourceText::splitList(std::string_view text) const {
  std::vector<std::string_view> parts;
  if (trimmed(text).empty()) return parts;
  do {
    const std::string_view part = takeFirst(text, findOutside(text, ","));
    if (trimmed(part).empty()) reject(text, "expected an operand");
    parts.push_back(trimmed(part));
  } while (skip(text, ","));
  return parts;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view takeLine(std::string_view& text) {
  std::string_view line = takeFirst(text, text.find('\n'));
  skip(text, "\n");
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view takeWord(std::string_view& text) {
  const std::string_view word =
      takeFirst(text, static_cast<size_t>(std::find_if(text.begin(), text.end(), isSpace) - text.begin()));
  text = trimmed(text);
  return word;
}

std::string_view takeName(std::string_view& text) {
  return takeFirst(text, static_cast<size_t>(std::find_if_not(text.begin(), text.end(), isNameLetter) - text.begin()));
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<int64_t> parseInteger(std::string_view text) {
  const bool isNegative = skip(text, "-");
  const int base = skip(text, "0x") ? 16 : 10;
  uint64_t magnitude = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), magnitude, base);
  if (fault != std::errc() || end != text.data() + text.size()) return {};
  return static_cast<int64_t>(isNegative ? 0 - magnitude : magnitude);
}
}  // namespace swell
