#pragma once

#include <span>
#include <string_view>

#include "isa/machine_inst.h"
#include "isa/op_info.h"

// The words of LLVM's assembly syntax, for the printer and the assembler alike.
namespace swell::syntax {
/// A word for a number, on some generations.
struct Word {
  std::string_view text;
  uint16_t value = 0;
  Generation from = Generation::Gfx8, to = Generation::Gfx12;
};
using Words = std::span<const Word>;

/// Empty if there is no word for it.
std::string_view wordFor(Words words, unsigned value, Generation generation);
/// Null if the word is not among them.
const Word* findWord(Words words, std::string_view text, Generation generation);

/// By Reg. A pair has its name without "_lo" and "_hi".
Words specialRegisters();
Words hardwareRegisters();
Words messages();
Words aluDelays();
Words aluDelaySkips();
Words gprIndexModes();
Words exportTargets();  ///< where there are several, the first, without its number
Words imageDimensions();
Words sdwaSelects();
Words sdwaUnused();
Words scopes();
Words outputModifiers();
Words dppControls();  ///< those that take a number have the value for 0
/// The flags for the CachePolicy bits, before gfx12.
Words cacheFlags(Format format, const Target& target);
/// Loads, stores and atomics each have their own.
Words temporalHints(const OpInfo& row);
/// The counters of s_waitcnt_depctr, each with the mask of its bits.
Words dependencyCounters();
/// In the order of their codes.
std::span<const std::string_view> inlineFloats();

/// How many exports share the name of the target that starts at `first`.
unsigned exportTargetCount(unsigned first);

/// The operands as the text has them. A returning atomic's result is left out where its data stands for it.
struct OperandOrder {
  struct Slot {
    bool isResult;
    uint8_t at;
  };
  Slot slots[6];
  unsigned count = 0;

  const Slot* begin() const { return slots; }
  const Slot* end() const { return slots + count; }
};
OperandOrder operandOrder(const OpInfo& row, unsigned resultCount);
}  // namespace swell::syntax
