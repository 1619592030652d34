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
/// False for an unknown word or a number out of range.
bool applyCommentWord(Inst& inst, std::string_view word);

/// A name as MIR and LLVM IR write it, in quotes if it needs them.
std::string quoteIfNeeded(std::string_view name);
}  // namespace swell
