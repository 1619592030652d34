#pragma once

#include <string>
#include <vector>

#include "ir/function.h"

namespace swell {
struct MirForm;
struct MirSpelling;
struct Target;

/// Prints the instructions of one function.
class InstPrinter {
 public:
  InstPrinter(const Function& function, const Target& target);

  /// Appends one line without its newline. `block` is needed to name a Phi's predecessors, and may be null.
  void print(std::string& out, const Inst& inst, const Block* block) const;
  void printDualPair(std::string& out, const Inst& first, const Inst& second) const;
  /// "bb.3".
  std::string blockName(BlockId block) const;
  std::string classOf(ValueId value) const;
  const MirSpelling* spellingOf(const Inst& inst) const;

 private:
  struct Line;
  enum class Role : uint8_t { Use, Result, LateResult };  ///< a late result stands after the name
  enum class Listing : uint8_t { Explicit, Implicit };

  std::string operandText(const Operand& operand, Role role, Listing listing = Listing::Explicit) const;
  std::string bareOperandText(const Operand& operand, bool isDefinition) const;
  std::string slotText(const Inst& inst, char slot, Role role) const;
  std::string sourceText(const Inst& inst, unsigned at) const;
  void addAsWritten(Line& line, const Inst& inst, const MirSpelling& spelling) const;
  void addExplicit(Line& line, const Inst& inst, const MirForm& form) const;
  void addImplicit(Line& line, const Inst& inst, const MirForm& form) const;
  void addIndexedTuple(Line& line, const Inst& inst, const MirForm& form) const;
  void addPairs(Line& line, const Inst& inst, const Block* block) const;
  void addInlineAsm(Line& line, const Inst& inst) const;

  const Function& function_;
  const Target& target_;
  std::vector<bool> isDefined_;
  std::vector<uint32_t> blockNumbers_;
};

/// The name of a generic or R600 instruction, with its type and variant.
std::string foreignName(const Inst& inst);
}  // namespace swell
