#pragma once

#include <map>

#include "ir/text/words.h"

namespace swell::text {
/// The module's symbols by name. One that no line has declared is made at its first mention.
class SymbolTable {
 public:
  SymbolTable(const SourceText& source, Module& module) : source_(source), module_(module) {}

  /// Removes `@name` from the front of `text`.
  SymbolId take(std::string_view& text);

 private:
  const SourceText& source_;
  Module& module_;
  std::map<std::string, SymbolId> named_, numbered_;
};

/// `lines` are a function's labels and instructions, without comments.
void readBody(const SourceText& source, std::span<const std::string_view> lines, SymbolTable& symbols,
              Function& function);
}  // namespace swell::text
