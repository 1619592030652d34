#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/function.h"
#include "ir/mir/source_text.h"

// The first step of reading MIR: lines to operands, with no regard to what the opcode means.
namespace swell {
struct Target;

struct ParsedOperand {
  /// Off, with `isText`, for what only passes through. A whole value has no size until `MirScope::resolve`.
  Operand operand;
  std::string_view text, tail;
  bool isText = false, isImplicit = false, isDefinition = false;
  bool hasLooseClass = false;  ///< a value of 16 bits, or one that may be in either of two register files
};

struct WrittenMirInst {
  std::string_view text, flagWords, name, symbols, memory, comment;
  uint32_t flags = 0;
  std::vector<ParsedOperand> operands;
  unsigned operandsBeforeName = 0;
  bool opensBraces = false;
};

/// The names of one function.
class MirScope {
 public:
  MirScope(const SourceText& source, Function& function, const Target& target, std::map<std::string, SymbolId>& symbols)
      : source(source), function(function), target(target), symbols_(symbols) {}

  const SourceText& source;
  Function& function;
  const Target& target;

  /// Values are numbered as they are first named, as in llc.
  ValueId valueNamed(std::string_view name);
  void setClass(ValueId value, std::string_view name);
  void addBlock(std::string_view number);
  /// For "%bb.3" or "%bb.3.label", once all blocks are known.
  BlockId blockNamed(std::string_view text) const;

  WrittenMirInst parseInst(std::string_view line);
  /// Fills in the sizes of values and the ids of blocks, which a line may name before they are declared.
  void resolve(ParsedOperand& parsed) const;

 private:
  ParsedOperand parseOperand(std::string_view text);
  void parseValue(ParsedOperand& parsed, std::string_view rest);
  void parseRegister(ParsedOperand& parsed, std::string_view rest) const;
  bool parseSymbol(ParsedOperand& parsed, std::string_view rest);
  bool parseFrame(ParsedOperand& parsed, std::string_view rest) const;

  std::map<std::string_view, ValueId> values_;
  std::map<int64_t, BlockId> blocks_;
  std::map<std::string, SymbolId>& symbols_;
};

/// The second step: appends the instruction, or the two of a VOPD pair, to `block`.
void decodeInst(const MirScope& scope, const WrittenMirInst& parsed, BlockId block);
}  // namespace swell
