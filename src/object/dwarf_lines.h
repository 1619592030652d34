#pragma once

#include <string>
#include <string_view>

#include "object/line_table.h"

// Line tables as DWARF holds them.
namespace swell {
/// The sections .debug_line, .debug_line_str, .debug_str, .debug_abbrev and .debug_info.
struct DebugContents {
  std::string_view lines, lineStrings, strings, abbreviations, info;
};
/// Reads line programs of DWARF 2 to 5, and the inlined calls in the units that Swell wrote. Throws an Error if they
/// are damaged.
LineTable readLineTable(const DebugContents& sections);

/// DWARF 4, with one compilation unit that holds only the line program and the inlined calls.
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
