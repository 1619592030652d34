#pragma once

#include <string>
#include <string_view>

#include "object/line_table.h"

// Line tables as DWARF holds them.
namespace swell {
/// Reads the sections .debug_line, .debug_line_str and .debug_str, of DWARF 2 to 5. Throws an Error if they are
/// damaged.
LineTable readLineTable(std::string_view programs, std::string_view lineStrings, std::string_view strings);

/// DWARF 4. Tools only find a line program through a compilation unit, so there is one with nothing else in it.
struct DebugSections {
  std::string abbreviations, info, lines;
};
/// The rows' addresses count from `codeAddress`.
DebugSections writeLineTable(const LineTable& table, uint64_t codeAddress, uint64_t codeBytes);
}  // namespace swell
