#pragma once

#include <string>

#include "object/code_object.h"

namespace swell {
/// The object's code as text that assembles to the same bytes. What is no instruction becomes `.long`.
/// With `showsAddresses`, a comment after each instruction has its address and its dwords.
std::string disassemble(const CodeObject& object, bool showsAddresses = false);

/// A symbol's name as the assembler reads it: in quotes unless it is an identifier.
std::string quotedName(std::string_view name);
std::string quotedString(std::string_view text);
}  // namespace swell
