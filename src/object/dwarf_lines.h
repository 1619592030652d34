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
  enum Id : uint8_t { Abbreviations, Info, Lines, Code };
  /// A field that a linker must correct: an address of 8 bytes in the code, or an offset of 4 bytes in another section.
  struct Reference {
    Id from;
    size_t offset;
    Id to;
  };
  std::string abbreviations, info, lines;
  std::vector<Reference> references;
};
/// The rows' addresses count from `codeAddress`.
DebugSections writeLineTable(const LineTable& table, uint64_t codeAddress, uint64_t codeBytes);
}  // namespace swell
