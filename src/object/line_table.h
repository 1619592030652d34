#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace swell {
/// The source position of the code from `address` up to the next row. Line 0 is no position.
struct LineRow {
  uint64_t address = 0;
  uint32_t file = 0, line = 0, column = 0;
  uint32_t scope = 0;  ///< 1 + an entry of LineTable::scopes, or 0
};

/// A function of the source, as the code has it: whole, or as a copy that was inlined at some position.
struct SourceScope {
  std::string name;
  uint32_t parent = 0;  ///< 1 + the earlier entry that holds the call, or 0 for a whole function
  uint32_t file = 0, line = 0, column = 0;
};

struct LineTable {
  std::vector<std::string> files;
  std::vector<LineRow> rows;        ///< by rising address
  std::vector<SourceScope> scopes;  ///< only of the functions that something was inlined into

  /// Null where the code has no position.
  const LineRow* find(uint64_t address) const;
  /// "blur.cl:12:5".
  std::string positionOf(const LineRow& row) const;
  /// The same with its inlined calls, innermost first, as in "blur.cl:12:5, in 'tap' called at blur.cl:30:9"; or
  /// nothing.
  std::string describe(uint64_t address) const;
};

/// Adds the scopes of some code to `table`. Returns what the `scope` of its rows, unless that is 0, must grow by.
uint32_t appendScopes(LineTable& table, const std::vector<SourceScope>& scopes, uint32_t firstFile);

/// For code that lies `shift` bytes further on than `part` says, behind all that of `whole`.
void appendLineTable(LineTable& whole, const LineTable& part, uint64_t shift);
}  // namespace swell
