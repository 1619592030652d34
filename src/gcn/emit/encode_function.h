#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/operand.h"

#include "object/line_table.h"

namespace swell {
class Function;
struct Inst;
struct Target;

/// A literal that depends on where a symbol lies. A relative one is the symbol plus the addend less the literal's own
/// address, so the additions after s_getpc have the addends 4 and 12, as in LLVM.
struct SymbolUse {
  uint32_t dword = 0;
  SymbolId symbol = SymbolId::None;
  int32_t addend = 0;
  SymbolPart part = SymbolPart::Whole;
};

/// All that the writers need of a function's instructions.
struct EncodedFunction {
  std::vector<uint32_t> words;
  std::vector<SymbolUse> symbolUses;
  std::vector<LineRow> lines;  ///< addresses count from the function's start
  std::vector<SourceScope> scopes;
  uint8_t alignLog2 = 2;  ///< the most that a block asks for
  std::string assembly;   ///< only if asked for
};

/// Needs: hardware registers, and no pseudo instructions but those that emit nothing. Undef reads any register.
/// A Block operand of a branch must be in reach. One of another instruction is a literal: the low half, or with
/// `first` set to SymbolPart::Rel32Hi the high half, of the distance from the end of the last s_getpc to the block.
/// Cost: linear. Safe on the function's thread; afterwards the writers do not look at its blocks.
EncodedFunction encodeFunction(const Function& function, const Target& target, bool writesText = false);

/// The size of an instruction that encodeFunction takes. For a VOPD pair it is an upper bound, summed over the halves.
unsigned encodedBytes(const Inst& inst, const Target& target);

}  // namespace swell
