#pragma once

#include <map>

#include "object/dwarf_lines.h"

// The inlined calls of a line table, as .debug_info holds them.
namespace swell {
/// Fills in `abbreviations` and `info`. Tools only find a line program through a unit, so there is one without calls
/// too.
void writeCompilationUnit(DebugSections& out, const LineTable& table, uint64_t codeAddress, uint64_t codeBytes);

/// Gives the table its scopes, and each row its own. It passes over any unit with other abbreviations than Swell's.
/// `firstFiles` has the first entry of `table.files` for the offset of each line program.
void readScopes(LineTable& table, const DebugContents& sections, const std::map<uint64_t, uint32_t>& firstFiles);
}  // namespace swell
