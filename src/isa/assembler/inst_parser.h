#pragma once

#include "isa/assembler/expression.h"
#include "isa/syntax.h"

namespace swell {
/// The state of reading one instruction, which the files parse_*.cpp share.
struct InstParser {
  Scanner& scanner;
  SymbolScope& scope;
  const Target& target;
  MachineInst& inst;

  const OpInfo& row() const { return info(inst.op); }
  unsigned parseUnsigned(int64_t most) { return static_cast<unsigned>(parseInteger(scanner, scope, 0, most)); }
  /// One of `words`, which may have `prefix` before it.
  unsigned parseWord(syntax::Words words, std::string_view what, std::string_view prefix = {}) {
    std::string_view word = scanner.peekWord();
    if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
    const syntax::Word* found = syntax::findWord(words, word, target.generation);
    if (!found) scanner.refuseExpecting(what);
    return scanner.takeWord(), found->value;
  }
};

/// The 16-bit field of a scalar instruction, by the names of its parts or as a number.
uint16_t parseImmediate(InstParser& parser, OperandType type);
/// What follows "offset:" in ds_swizzle_b32.
uint16_t parseSwizzle(InstParser& parser);
/// All that follows the operands. Returns the short encoding that the modifiers ask for, given the suffix's.
Encoding parseModifiers(InstParser& parser, bool isSdwa);
}  // namespace swell
