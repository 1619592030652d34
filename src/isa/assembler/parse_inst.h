#pragma once

#include "isa/assembler/expression.h"
#include "isa/encode.h"

namespace swell {
/// One line's instruction, or the two halves of a VOPD pair.
struct ParsedInst {
  MachineInst halves[2];
  unsigned count = 1;
  EncodedInst encoded;

  /// A branch's label, or a literal that is late or has a symbol. It is 0 in the operand and in the encoding.
  bool hasReference = false;
  Quantity reference;
  uint8_t referringHalf = 0, referringSource = 0;
  size_t referencePosition = 0;
};

/// Reads an instruction in LLVM's syntax, and picks the shortest encoding that the text allows.
/// Throws an Error with the line and the column.
ParsedInst parseInst(Scanner& scanner, SymbolScope& scope, const Target& target);
}  // namespace swell
