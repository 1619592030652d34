#pragma once

#include <string>
#include <string_view>

#include "ir/inst.h"

// The words around an instruction, in both directions: its flags, its memory operand and Swell's comment.
namespace swell {
/// "nsw nofpexcept ", with a space after each word.
std::string flagWords(uint32_t flags);
/// The InstFlag of a word before an opcode. It is 0, but true is returned, for one that only passes through.
bool findFlagWord(std::string_view word, uint32_t& flag);

/// "(volatile load (s32), addrspace 1)", or nothing if nothing is known of the access.
std::string memoryOperandText(const Inst& inst);
MemoryAccess readMemoryOperand(std::string_view text);

/// "exec-setup pinned": what MIR cannot say. `isInBraces` tells that MIR itself shows the bundle.
std::string commentWords(const Inst& inst, bool isInBraces);
/// " mods1=4": the modifiers of operands, counted from the first result, for which `slots` has no place.
std::string hiddenModifierWords(const Inst& inst, std::string_view slots);
/// False for an unknown word or a number out of range.
bool applyCommentWord(Inst& inst, std::string_view word);

/// "neg abs ": an operand's modifiers, where an instruction has no slot for them. Finding one gives its bit, or 0.
std::string modifierWords(unsigned mods);
uint8_t findModifierWord(std::string_view word);
/// "target-flags(amdgpu-rel32-lo)", or nothing for the whole address.
std::string symbolPartWord(SymbolPart part);

/// A name as MIR and LLVM IR write it, in quotes if it needs them.
std::string quoteIfNeeded(std::string_view name);
std::string unquote(std::string_view written);
}  // namespace swell
