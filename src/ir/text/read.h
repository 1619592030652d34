#pragma once

#include <string_view>

#include "target/target.h"

namespace swell {
struct Module;

/// Whether the first line that says anything is one of the text form of generic IR, rather than of MIR.
bool isGenericText(std::string_view text);

/// Fills `module`, whose options may name the chip in place of the text, and returns the target.
/// Throws an Error with the line and the column. What it reads is yet to be verified.
Target readGenericText(std::string_view text, Module& module);
}  // namespace swell
