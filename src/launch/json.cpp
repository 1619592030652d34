#include "launch/json.h"

#include <algorithm>
#include <charconv>

namespace swell::sim {
namespace {
constexpr unsigned kMaxDepth = 32;
constexpr size_t kMaxMembers = 256;

/// Turns UTF-16 units into UTF-8, one at a time.
void appendUtf16Unit(std::string& out, uint32_t unit, uint32_t& highSurrogate) {
  if (unit >> 10 == 0x36) {
    highSurrogate = unit;
    return;
  }
  const uint32_t point =
      unit >> 10 == 0x37 && highSurrogate ? 0x10000 + ((highSurrogate & 1023) << 10) + (unit & 1023) : unit;
  highSurrogate = 0;
  const unsigned trailing = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  out += static_cast<char>((trailing ? 0xff80U >> trailing : 0) | point >> 6 * trailing);
  for (unsigned index = trailing; index-- > 0;) out += static_cast<char>(0x80 | (point >> 6 * index & 63));
}

std::string fromUtf16(std::string_view text) {
  const size_t low = text[0] == '\xfe';
  std::string out;
  uint32_t highSurrogate = 0;
  for (size_t at = 2; at + 1 < text.size(); at += 2)
    appendUtf16Unit(out, uint8_t(text[at + low]) | uint32_t{uint8_t(text[at + 1 - low])} << 8, highSurrogate);
  return out;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Json document() {
    Json root = value(0);
    skipSpace();
    if (at_ < text_.size()) expected("the end of the file");
    return root;
  }

 private:
  Json here() const { return {.line = line_, .column = static_cast<unsigned>(at_ - lineStart_ + 1)}; }
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  [[noreturn]] void expected(std::string_view what) const {
    if (at_ >= text_.size()) here().reject("invalid JSON: expected {}, but the file ends", what);
    if (peek() == '/' || peek() == '#') here().reject("invalid JSON: expected {}, and JSON has no comments", what);
    if (peek() >= ' ' && peek() <= '~') here().reject("invalid JSON: expected {}, but found '{}'", what, peek());
    here().reject("invalid JSON: expected {}, but found the byte 0x{:x}", what, unsigned{uint8_t(peek())});
  }

  void skipSpace() {
    for (; peek() == ' ' || peek() == '\t' || peek() == '\r' || peek() == '\n'; ++at_) {
      if (peek() != '\n') continue;
      ++line_;
      lineStart_ = at_ + 1;
    }
  }

  bool take(std::string_view word) {
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  bool takeToken(std::string_view word) {
    skipSpace();
    return take(word);
  }

  Json value(unsigned depth) {
    skipSpace();
    Json result = here();
    const size_t start = at_;
    if (depth > kMaxDepth) result.reject("the JSON is nested more than {} deep", kMaxDepth);
    if (take("{")) {
      members(result, depth);
    } else if (take("[")) {
      elements(result, depth);
    } else if (peek() == '"') {
      result.kind = Json::Kind::String;
      result.text = string();
    } else if (!take("null")) {
      result.kind = take("true") || take("false") ? Json::Kind::Boolean : Json::Kind::Number;
      if (result.kind == Json::Kind::Number) number();
      result.text = text_.substr(start, at_ - start);
    }
    return result;
  }

  void elements(Json& list, unsigned depth) {
    list.kind = Json::Kind::List;
    if (takeToken("]")) return;
    do list.items.push_back(value(depth + 1));
    while (takeToken(","));
    if (!take("]")) expected("',' or ']'");
  }

  void members(Json& object, unsigned depth) {
    object.kind = Json::Kind::Object;
    if (takeToken("}")) return;
    do {
      skipSpace();
      const Json place = here();
      if (peek() != '"') expected("a key in double quotes");
      std::string key = string();
      if (object.find(key)) place.reject("the key '{}' appears twice", key);
      if (object.items.size() == kMaxMembers) place.reject("an object has more than {} keys", kMaxMembers);
      if (!takeToken(":")) expected("':'");
      object.items.push_back(value(depth + 1));
      object.items.back().key = std::move(key);
    } while (takeToken(","));
    if (!take("}")) expected("',' or '}'");
  }

  void digits(std::string_view what) {
    if (peek() < '0' || peek() > '9') expected(what);
    while (peek() >= '0' && peek() <= '9') ++at_;
  }

  /// Python writes NaN and Infinity as bare words, and they can mean nothing else.
  void number() {
    const bool isNegative = take("-");
    if (take("Infinity") || (!isNegative && take("NaN"))) return;
    if (!take("0")) digits("a value");
    if (take(".")) digits("a digit");
    if (!take("e") && !take("E")) return;
    if (!take("+")) take("-");
    digits("an exponent");
  }

  std::string string() {
    std::string out;
    uint32_t highSurrogate = 0;
    for (++at_; !take("\""); ++at_) {
      if (static_cast<uint8_t>(peek()) < ' ') expected("a closing '\"'");
      if (!take("\\")) {
        out += peek();
      } else if (peek() == 'u') {
        appendUtf16Unit(out, escapedUnit(), highSurrogate);
      } else {
        const size_t escape = std::string_view("\"\\/bfnrt").find(peek());
        if (escape == std::string_view::npos) expected("an escape such as \\\\ or \\n");
        out += "\"\\/\b\f\n\r\t"[escape];
      }
    }
    return out;
  }

  uint32_t escapedUnit() {
    const std::string_view hex = text_.substr(at_ + 1, 4);
    uint32_t unit = 0;
    if (std::from_chars(hex.data(), hex.data() + hex.size(), unit, 16).ptr - hex.data() != 4 || !unit)
      expected("four hexadecimal digits, not all zero");
    at_ += 4;
    return unit;
  }

  std::string_view text_;
  size_t at_ = 0, lineStart_ = 0;
  unsigned line_ = 1;
};
}  // namespace

const Json* Json::find(std::string_view name) const {
  const auto member = std::ranges::find(items, name, &Json::key);
  return member == items.end() ? nullptr : &*member;
}

Json parseJson(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return Parser(fromUtf16(text)).document();
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return Parser(text).document();
}
}  // namespace swell::sim
