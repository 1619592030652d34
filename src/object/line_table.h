#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace swell {
/// The source position of the code from `address` up to the next row. Line 0 is no position.
struct LineRow {
  uint64_t address = 0;
  uint32_t file = 0, line = 0, column = 0;
};

struct LineTable {
  std::vector<std::string> files;
  std::vector<LineRow> rows;  ///< by rising address

  /// Null where the code has no position.
  const LineRow* find(uint64_t address) const;
  /// "blur.cl:12:5", or nothing.
  std::string describe(uint64_t address) const;
};

/// For code that lies `shift` bytes further on than `part` says, behind all that of `whole`.
void appendLineTable(LineTable& whole, const LineTable& part, uint64_t shift);
}  // namespace swell
