#pragma once

#include <string>
#include <vector>

#include "ir/function.h"

// What MIR says beyond Swell's container, kept so that a function comes out as it went in. Code that Swell compiled
// itself has none of it, and the functions below then do nothing.
namespace swell {
/// How an instruction was written. It is used again unless a pass has changed the instruction's shape.
struct MirSpelling {
  struct Piece {
    static constexpr uint32_t kLiteral = 0xffffffff;
    uint32_t operand = kLiteral;  ///< its place in Inst::operands
    Operand original;
    std::string text;  ///< all of it, as written
    std::string tail;  ///< what follows a register and must survive its renaming: ".lo16", "(tied-def 4)"
    bool isImplicit = false, isDefinition = false;
  };

  uint64_t shape = 0;  ///< see shapeOf
  std::string flags, name;
  std::vector<Piece> pieces;
  uint32_t piecesBeforeName = 0;
  std::string symbols;  ///< instruction symbols and debug locations
  std::string memory;   ///< what follows "::"
  bool opensBraces = false;
};

struct MirLiveIn {
  Operand reg;  ///< Off for a register that Swell has no number for
  std::string text;
};

struct MirBlock {
  uint32_t number = 0;
  std::string label;  ///< between the number and the colon
  /// For the first successors, in units of 2^-31. The others share what is left.
  std::vector<uint32_t> probabilities;
  std::vector<MirLiveIn> liveIns;
};

struct MirExtras {
  const std::string* embeddedIr = nullptr;
  std::string header;                  ///< the YAML keys between the name and the body
  std::vector<std::string> classes;    ///< Value::mirClass - 1 indexes them
  std::vector<MirBlock> blocks;        ///< by Block::note - 1
  std::vector<MirSpelling> spellings;  ///< by Inst::note - 1
  uint32_t nextBlockNumber = 0;
  bool tracksLiveness = false;
};

/// A digest of all that decides an instruction's MIR name and the order of its operands.
uint64_t shapeOf(const Inst& inst);

/// Gives a new block the next number, as llc would.
void numberNewBlock(Function& function, BlockId block);
/// Moves the probabilities of `head`'s edges to `tail`, which has taken over its successors.
void moveProbabilities(Function& function, BlockId head, BlockId tail);
/// Adds the probability of the successor at `removed` to that at `kept`, before a pass erases the former.
void mergeProbabilities(Function& function, BlockId block, unsigned kept, unsigned removed);
void forgetProbabilities(Function& function, BlockId block);
/// Names the register class of a new value, where llc's verifier needs a narrower one than its size suggests.
void setMirClass(Function& function, ValueId value, std::string_view name);
/// Lists the hardware registers that are live into a new block, from its code and the lists of its successors.
void deriveLiveIns(Function& function, BlockId block);
void addLiveIn(Function& function, BlockId block, const Operand& reg);
}  // namespace swell
