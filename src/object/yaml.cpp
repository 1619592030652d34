#include "object/yaml.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace swell {
namespace {
using msgpack::Node;
using Kind = Node::Kind;

bool isLetter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

/// Whether a reader could take the text for a number or a truth value.
bool isAmbiguous(std::string_view text) {
  if (text.starts_with('.')) text.remove_prefix(1);
  if (text.empty() || (!isLetter(text[0]) && text[0] != '_')) return true;
  std::string lower(text);
  for (char& letter : lower) letter |= 0x20;
  constexpr std::string_view kWords[] = {"y",    "n",     "yes",  "no",  "on",       "off",
                                         "true", "false", "null", "inf", "infinity", "nan"};
  return std::find(kWords, std::end(kWords), lower) != std::end(kWords);
}

void printString(std::string& out, std::string_view text) {
  const auto isPlain = [](char letter) {
    return isLetter(letter) || (letter >= '0' && letter <= '9') || letter == '_' || letter == '.' || letter == '-';
  };
  if (isAmbiguous(text)) out += "!str ";
  if (!text.empty() && text[0] != '-' && std::all_of(text.begin(), text.end(), isPlain)) return void(out += text);
  out += '"';
  for (const char letter : text) {
    // An assembler would take what follows ';' or '#' for a comment.
    const auto code = static_cast<uint8_t>(letter);
    const bool isSpecial =
        code < ' ' || code == 0x7f || letter == '"' || letter == '\\' || letter == ';' || letter == '#';
    isSpecial ? append(out, "\\x{:x}{:x}", code >> 4, code & 15) : void(out += letter);
  }
  out += '"';
}

bool isBlock(const Node& node) { return !node.items.empty(); }

void printScalar(std::string& out, const Node& node) {
  switch (node.kind) {
    case Kind::Boolean: out += node.number ? "true" : "false"; break;
    case Kind::Integer: append(out, "{}", node.number); break;
    case Kind::String: printString(out, node.text); break;
    case Kind::Array: out += "[]"; break;
    case Kind::Map: out += "{}"; break;
    default: out += "null"; break;
  }
}

/// The line so far is as long as `indent`.
void printNode(std::string& out, const Node& node, size_t indent) {
  if (!isBlock(node)) return printScalar(out, node), void(out += '\n');
  for (size_t at = 0; at < node.items.size(); ++at) {
    if (at) out.append(indent, ' ');
    if (node.kind == Kind::Map) {
      printScalar(out, node.items[at++]);
      out += isBlock(node.items[at]) ? ":\n" + std::string(indent + 2, ' ') : ": ";
    } else {
      out += "- ";
    }
    printNode(out, node.items[at], indent + 2);
  }
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r")));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

class YamlParser {
 public:
  YamlParser(std::string_view text, unsigned firstLine) : rest_(text), lineNumber_(firstLine - 1) { nextLine(); }

  Node parseDocument() {
    Node root = atEnd_ ? Node{Kind::Map} : parseNode(0);
    if (!atEnd_) refuse("this line of the metadata is indented wrongly");
    return root;
  }

 private:
  [[noreturn]] void refuse(std::string message) const {
    throw Error{.message = std::move(message), .line = lineNumber_, .column = unsigned(indent_ + 1)};
  }

  void nextLine() {
    for (; !(atEnd_ = rest_.empty());) {
      const std::string_view whole = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(rest_.size(), whole.size() + 1));
      ++lineNumber_;
      line_ = trimmed(whole);
      indent_ = static_cast<size_t>(line_.data() - whole.data());
      if (!line_.empty() && line_ != "---" && line_ != "..." && line_[0] != '#' && line_[0] != ';') return;
    }
  }

  void skip(size_t count) {
    const std::string_view rest = trimmed(line_.substr(count));
    indent_ += static_cast<size_t>(rest.data() - line_.data());
    line_ = rest;
  }
  bool startsItem() const { return line_ == "-" || line_.starts_with("- "); }

  char readEscape(size_t& at) const {
    constexpr std::string_view kLetters = "nrt0", kMeanings{"\n\r\t\0", 4};
    const char letter = at + 1 < line_.size() ? line_[++at] : '\\';
    if (letter != 'x') return kLetters.find(letter) < kLetters.size() ? kMeanings[kLetters.find(letter)] : letter;
    uint8_t code = 0;
    const char* digits = line_.data() + at + 1;
    if (at + 2 >= line_.size() || std::from_chars(digits, digits + 2, code, 16).ptr != digits + 2)
      refuse("expected two hexadecimal digits after '\\x'");
    at += 2;
    return static_cast<char>(code);
  }

  Node readQuoted() {
    const char quote = line_[0];
    Node node{Kind::String};
    for (size_t at = 1; at < line_.size(); ++at) {
      const bool isDoubled = quote == '\'' && line_.substr(at).starts_with("''");
      if (line_[at] == quote && !isDoubled) return skip(at + 1), node;
      at += isDoubled;
      node.text += quote == '"' && line_[at] == '\\' ? readEscape(at) : line_[at];
    }
    refuse("a string in the metadata does not end on its line");
  }

  static Node typed(std::string_view text) {
    if (text == "true" || text == "false") return {Kind::Boolean, text == "true"};
    const bool isHex = text.starts_with("0x");
    int64_t number = 0;
    const auto [end, fault] =
        std::from_chars(text.data() + (isHex ? 2 : 0), text.data() + text.size(), number, isHex ? 16 : 10);
    // PAL's registers are written as "NUMBER (NAME)".
    const std::string_view after = text.substr(static_cast<size_t>(end - text.data()));
    if (fault == std::errc() && (after.empty() || (isHex && after.starts_with(" (")))) return {Kind::Integer, number};
    return {Kind::String, 0, std::string(text)};
  }

  Node readScalar(bool isInFlow) {
    const bool isString = line_.starts_with("!str ");
    if (isString) skip(5);
    Node node{Kind::String};
    if (line_.starts_with('"') || line_.starts_with('\'')) {
      node = readQuoted();
    } else {
      const size_t end = std::min({line_.find(": "), line_.find(" #"), line_.size() - line_.ends_with(':'),
                                   isInFlow ? line_.find_first_of(",]") : line_.size()});
      node.text = trimmed(line_.substr(0, end));
      skip(end);
    }
    return isString ? node : typed(node.text);
  }

  Node readFlowSequence() {
    Node node{Kind::Array};
    for (skip(1); !line_.starts_with(']'); skip(line_.starts_with(','))) {
      node.items.push_back(readScalar(true));
      if (!line_.starts_with(',') && !line_.starts_with(']')) refuse("expected ',' or ']' in the metadata");
    }
    return skip(1), node;
  }

  Node endLine(Node node) {
    if (!line_.empty() && line_[0] != '#') refuse(format("unexpected '{}' in the metadata", line_));
    return nextLine(), node;
  }

  /// What follows a key or a dash that stands at `indent`.
  Node parseValue(size_t indent, bool isOfKey, unsigned depth) {
    if (!line_.empty()) return parseNode(depth + 1);
    nextLine();
    const bool isNested = !atEnd_ && (indent_ > indent || (isOfKey && indent_ == indent && startsItem()));
    return isNested ? parseNode(depth + 1) : Node{};
  }

  Node parseNode(unsigned depth) {
    if (depth >= msgpack::kMaxDepth) refuse(format("the metadata is nested more than {} deep", msgpack::kMaxDepth));
    const size_t indent = indent_;
    if (line_.starts_with("{}")) return skip(2), endLine({Kind::Map});
    if (line_.starts_with('[')) return endLine(readFlowSequence());
    Node node{startsItem() ? Kind::Array : Kind::Map};
    while (!atEnd_ && indent_ == indent && startsItem() == (node.kind == Kind::Array)) {
      if (node.kind == Kind::Map) {
        Node key = readScalar(false);
        if (!line_.starts_with(':') && node.items.empty()) return endLine(std::move(key));
        if (!line_.starts_with(':')) refuse("expected ':' after a key of the metadata");
        node.items.push_back(std::move(key));
      }
      skip(1);
      node.items.push_back(parseValue(indent, node.kind == Kind::Map, depth));
    }
    return node;
  }

  std::string_view rest_, line_;
  unsigned lineNumber_;
  size_t indent_ = 0;
  bool atEnd_ = false;
};
}  // namespace

std::string toYaml(const Node& root) {
  std::string out = "---\n";
  printNode(out, root, 0);
  return out + "...\n";
}

Node parseYaml(std::string_view text, unsigned firstLine) { return YamlParser(text, firstLine).parseDocument(); }
}  // namespace swell
