#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "isa/assembler/scanner.h"

namespace swell {
/// What follows a symbol's name after '@'. They are numbered like SymbolPart.
enum class Specifier : uint8_t { None, Rel32Lo, Rel32Hi, GotRel32Lo, GotRel32Hi, Abs32Lo, Abs32Hi };

/// The value of an expression: a number, plus the address of a symbol if it has one.
struct Quantity {
  static constexpr uint32_t kNone = ~0U;
  int64_t number = 0;
  uint32_t symbol = kNone;
  uint32_t section = kNone;  ///< the symbol's, and its place there, if it is defined
  int64_t offset = 0;
  Specifier specifier = Specifier::None;
  bool isLate = false;     ///< it depends on a label or on a later line, so nothing's size may depend on it
  bool isUnknown = false;  ///< it depends on a line that has not been read yet

  bool hasSymbol() const { return symbol != kNone; }
};

/// Gives names their values.
class SymbolScope {
 public:
  virtual Quantity lookUp(const std::string& name) = 0;

  /// A label that is a number can be defined many times, and "1b" and "1f" mean the nearest before and after.
  /// These give each definition a name of its own.
  std::string defineNumberedLabel(std::string_view digits) {
    return format("{}#{}", digits, ++definitions_[std::string(digits)]);
  }
  std::string numberedLabel(std::string_view digits, bool isAhead) {
    return format("{}#{}", digits, definitions_[std::string(digits)] + isAhead);
  }

 protected:
  ~SymbolScope() = default;

 private:
  std::map<std::string, unsigned> definitions_;
};

Quantity parseExpression(Scanner& scanner, SymbolScope& scope);
/// Without binary operators, as between the bars of an absolute value.
Quantity parseTerm(Scanner& scanner, SymbolScope& scope);
/// An expression whose value is known here and lies in the range.
int64_t parseInteger(Scanner& scanner, SymbolScope& scope, int64_t least, int64_t most);
/// The name of the label that the line starts with, whose colon it passes; empty if there is none.
std::string acceptLabel(Scanner& scanner, SymbolScope& scope);
}  // namespace swell
