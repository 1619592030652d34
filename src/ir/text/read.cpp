#include "ir/text/read.h"

#include "ir/text/read_body.h"

namespace swell {
namespace {
using namespace text;

/// The lines that say something. Strings spell a semicolon with a backslash, so any other opens a comment.
std::string_view takeStatement(std::string_view& text) {
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    if (const std::string_view statement = trimmed(line.substr(0, line.find(';'))); !statement.empty())
      return statement;
  }
  return text;
}

class ModuleReader {
 public:
  ModuleReader(std::string_view text, Module& module) : source_(text), module_(module), symbols_(source_, module) {
    for (std::string_view line = takeStatement(text); !line.empty(); line = takeStatement(text)) lines_.push_back(line);
  }

  Target run() {
    // Relocations and bodies may name later symbols, which must keep their order.
    for (std::string_view line : lines_)
      if (takeWord(line) == "symbol") symbols_.take(line);
    while (next_ < lines_.size()) readDeclaration();
    const Options& options = module_.options;
    if (options.cpu.empty() && cpu_.empty())
      fail("the text names no chip; choose one with -mcpu, such as -mcpu=gfx942");
    return options.cpu.empty() ? findTarget(cpu_, features_ + "," + options.features)
                               : findTarget(options.cpu, options.features);
  }

 private:
  /// If the next line opens with `keyword`, steps over it, and leaves the rest of it in `rest_`.
  bool accept(std::string_view keyword) {
    if (next_ == lines_.size()) return false;
    rest_ = lines_[next_];
    return takeWord(rest_) == keyword && ++next_;
  }

  void readDeclaration() {
    if (accept("target")) {
      cpu_ = takeQuoted(source_, rest_);
      if (rest_ = trimmed(rest_); rest_.starts_with('"')) features_ = takeQuoted(source_, rest_);
      readFields(source_, rest_, module_);
    } else if (accept("file")) {
      module_.sourceFiles.push_back(takeQuoted(source_, rest_));
    } else if (accept("routine")) {
      module_.sourceRoutines.push_back(takeQuoted(source_, rest_));
    } else if (accept("symbol")) {
      readSymbol();
    } else if (accept("function")) {
      readFunction();
    } else {
      source_.reject(lines_[next_], "expected 'target', 'file', 'routine', 'symbol' or 'function'");
    }
  }

  void readSymbol() {
    const std::string_view place = rest_;
    const uint32_t at = index(symbols_.take(rest_));
    readFields(source_, rest_, module_.symbols[at]);
    if (accept("data")) module_.symbols[at].bytes = takeQuoted(source_, rest_);
    while (accept("relocation")) {
      DataRelocation relocation{.symbol = symbols_.take(rest_)};
      module_.symbols[at].relocations.push_back(readFields(source_, rest_, relocation));
    }
    const Symbol& symbol = module_.symbols[at];
    if (!symbol.bytes.empty() && symbol.bytes.size() != symbol.sizeBytes)
      source_.reject(place, "the symbol has {} bytes, but its data {}", symbol.sizeBytes, symbol.bytes.size());
  }

  void readParameters(Signature& signature) {
    while (accept("parameter")) readFields(source_, rest_, signature.parameters.emplace_back());
    while (accept("result")) readFields(source_, rest_, signature.results.emplace_back());
  }

  void readFunction() {
    const std::string_view place = rest_;
    Function& function = module_.functions.emplace_back();
    function.module = &module_;
    function.symbol = symbols_.take(rest_);
    Symbol& symbol = module_.symbols[index(function.symbol)];
    if (symbol.function) source_.reject(place, "this function is defined twice");
    symbol.function = &function;
    function.name = symbol.name;
    readFields(source_, rest_, function);
    readParameters(function.signature);
    while (accept("frame")) readFields(source_, rest_, function.frame.emplace_back());
    while (accept("signature")) readParameters(readFields(source_, rest_, function.signatures.emplace_back()));
    while (accept("location")) {
      if (function.locations.empty()) function.locations.emplace_back();
      readFields(source_, rest_, function.locations.emplace_back());
    }
    const size_t first = next_;
    while (next_ < lines_.size() && !lines_[next_].starts_with("function ")) ++next_;
    if (first == next_) source_.reject(place, "this function has no blocks");
    readBody(source_, std::span(lines_).subspan(first, next_ - first), symbols_, function);
  }

  SourceText source_;
  Module& module_;
  SymbolTable symbols_;
  std::vector<std::string_view> lines_;
  size_t next_ = 0;
  std::string_view rest_;
  std::string cpu_, features_;
};
}  // namespace

SymbolId text::SymbolTable::take(std::string_view& text) {
  if (!skip(text, "@")) source_.reject(text, "expected a symbol, such as @name");
  const bool isQuoted = text.starts_with('"');
  const std::string_view start = text;
  // A minus sign opens an addend.
  const std::string name =
      isQuoted ? takeQuoted(source_, text) : std::string(takeName(text).substr(0, start.find('-')));
  if (!isQuoted) text = start.substr(name.size());
  const bool isNumber = !isQuoted && parseInteger(name);
  const auto [entry, isNew] = (isNumber ? numbered_ : named_).try_emplace(name, SymbolId(module_.symbols.size()));
  if (isNew) module_.symbols.push_back({.name = isNumber ? "" : name});
  return entry->second;
}

bool isGenericText(std::string_view text) {
  std::string_view line = takeStatement(text);
  const std::string_view word = takeWord(line);
  return word == "target" || word == "file" || word == "symbol" || word == "function";
}

Target readGenericText(std::string_view text, Module& module) { return ModuleReader(text, module).run(); }
}  // namespace swell
