#include "isa/assembler/expression.h"

#include <charconv>

namespace swell {
namespace {
constexpr unsigned kMaxDepth = 64;

struct Operator {
  std::string_view marks;
  unsigned precedence;
};
/// As in GNU assemblers, the bitwise operators bind more tightly than addition.
constexpr Operator kOperators[] = {{"<<", 3}, {">>", 3}, {"*", 3}, {"/", 3}, {"%", 3},
                                   {"&", 2},  {"|", 2},  {"^", 2}, {"+", 1}, {"-", 1}};

class ExpressionParser {
 public:
  ExpressionParser(Scanner& scanner, SymbolScope& scope) : scanner_(scanner), scope_(scope) {}

  Quantity parse(unsigned leastPrecedence, unsigned depth) {
    Quantity left = parseTerm(depth);
    for (;;) {
      const size_t start = scanner_.position();
      const Operator* found = std::find_if(kOperators, std::end(kOperators),
                                           [&](const Operator& it) { return scanner_.lookingAt(it.marks); });
      if (found == std::end(kOperators) || found->precedence < leastPrecedence) return left;
      scanner_.accept(found->marks);
      left = combine(left, found->marks[0], parse(found->precedence + 1, depth), start);
    }
  }

  Quantity parseTerm(unsigned depth) {
    if (depth > kMaxDepth) scanner_.refuse("this expression is nested more than {} deep", kMaxDepth);
    const size_t start = scanner_.position();
    if (scanner_.accept("+")) return parseTerm(depth + 1);
    if (scanner_.accept("-")) return combine({}, '-', parseTerm(depth + 1), start);
    if (scanner_.accept("~")) return combine({-1}, '^', parseTerm(depth + 1), start);
    if (scanner_.accept("(")) {
      const Quantity inner = parse(0, depth + 1);
      return scanner_.expect(")"), inner;
    }
    if (isDigit(scanner_.peek())) return parseNumber();
    if (scanner_.peekWord().empty() && scanner_.peek() != '"') scanner_.refuseExpecting("a number or a name");
    Quantity value = scope_.lookUp(scanner_.takeName());
    if (scanner_.lookingAt("@")) value.specifier = parseSpecifier();
    return value;
  }

 private:
  Quantity parseNumber() {
    const size_t start = scanner_.position();
    const std::string_view word = scanner_.takeWord();
    if (word.find_first_not_of("0123456789") == word.size() - 1 && (word.back() == 'b' || word.back() == 'f'))
      return scope_.lookUp(scope_.numberedLabel(word.substr(0, word.size() - 1), word.back() == 'f'));
    const int base = word.size() < 2 || word[0] != '0' ? 10
                     : (word[1] | 0x20) == 'x'         ? 16
                     : (word[1] | 0x20) == 'b'         ? 2
                                                       : 8;
    uint64_t number = 0;
    const auto [end, fault] =
        std::from_chars(word.data() + (base == 16 || base == 2 ? 2 : 0), word.data() + word.size(), number, base);
    if (fault != std::errc() || end != word.data() + word.size())
      scanner_.refuseAt(start, format("'{}' is not a 64-bit integer", word));
    return {static_cast<int64_t>(number)};
  }

  Specifier parseSpecifier() {
    constexpr std::string_view kSpecifiers[] = {"@rel32@lo",      "@rel32@hi", "@gotpcrel32@lo",
                                                "@gotpcrel32@hi", "@abs32@lo", "@abs32@hi"};
    for (size_t at = 0; at < std::size(kSpecifiers); ++at)
      if (scanner_.accept(kSpecifiers[at])) return static_cast<Specifier>(at + 1);
    scanner_.refuse("expected @rel32, @gotpcrel32 or @abs32, and then @lo or @hi");
  }

  Quantity combine(Quantity left, char operation, Quantity right, size_t where) {
    const bool isLate = left.isLate || right.isLate;
    if (left.isUnknown || right.isUnknown) return {.isLate = true, .isUnknown = true};
    auto a = static_cast<uint64_t>(left.number), b = static_cast<uint64_t>(right.number);
    Quantity result = left.hasSymbol() ? left : right;
    if (operation == '-' && left.section == right.section && left.section != Quantity::kNone) {
      a += static_cast<uint64_t>(left.offset - right.offset);
      result = {};
    } else if (right.hasSymbol() ? left.hasSymbol() || operation != '+'
                                 : left.hasSymbol() && operation != '+' && operation != '-') {
      scanner_.refuseAt(where,
                        "an address can only have a number added to it, or another of its section taken from it");
    }
    result.isLate = isLate;
    if ((operation == '/' || operation == '%') && !b) scanner_.refuseAt(where, "division by zero");
    result.number = static_cast<int64_t>(apply(a, operation, b));
    return result;
  }

  static uint64_t apply(uint64_t a, char operation, uint64_t b) {
    const auto signedA = static_cast<int64_t>(a), signedB = static_cast<int64_t>(b);
    switch (operation) {
      case '+': return a + b;
      case '-': return a - b;
      case '*': return a * b;
      case '/': return signedB == -1 ? -a : static_cast<uint64_t>(signedA / signedB);
      case '%': return signedB == -1 ? 0 : static_cast<uint64_t>(signedA % signedB);
      case '&': return a & b;
      case '|': return a | b;
      case '^': return a ^ b;
      case '<': return b < 64 ? a << b : 0;
      default: return b < 64 ? a >> b : 0;
    }
  }

  Scanner& scanner_;
  SymbolScope& scope_;
};
}  // namespace

Quantity parseExpression(Scanner& scanner, SymbolScope& scope) { return ExpressionParser(scanner, scope).parse(0, 0); }
Quantity parseTerm(Scanner& scanner, SymbolScope& scope) { return ExpressionParser(scanner, scope).parseTerm(0); }

int64_t parseInteger(Scanner& scanner, SymbolScope& scope, int64_t least, int64_t most) {
  const size_t start = scanner.position();
  const Quantity value = parseExpression(scanner, scope);
  if (value.isLate || value.hasSymbol()) scanner.refuseAt(start, "expected a number that is known at this line");
  if (value.number < least || value.number > most)
    scanner.refuseAt(start, format("expected a number from {} to {}, but it is {}", least, most, value.number));
  return value.number;
}

std::string acceptLabel(Scanner& scanner, SymbolScope& scope) {
  const size_t start = scanner.position();
  if (scanner.peekWord().empty() && scanner.peek() != '"') return {};
  const bool isNumber = isDigit(scanner.peek());
  std::string name = scanner.takeName();
  if (name.empty() || !scanner.accept(":")) return scanner.rewind(start), "";
  return isNumber ? scope.defineNumberedLabel(name) : name;
}
}  // namespace swell
