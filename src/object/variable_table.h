#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What `compile --sanitize` tells the sanitizer of one function. It is a constant like any other, so that it passes
// through assemblers and linkers.
namespace swell {
struct PlacedVariable {
  std::string name;  ///< empty if the IR had none
  uint32_t offsetBytes = 0, sizeBytes = 0;

  uint32_t endBytes() const { return offsetBytes + sizeBytes; }
};

struct VariableTable {
  std::vector<PlacedVariable> lds;    ///< of a kernel and its callees, by rising offset
  std::vector<PlacedVariable> frame;  ///< likewise, from the stack pointer on entry, rounded up to `frameAlignBytes`
  uint32_t frameAlignBytes = 4;
  uint32_t frameGapBytes = 0;  ///< that are unused before and after each variable of the frame
};

std::string variableTableSymbol(std::string_view function);
std::string writeVariableTable(const VariableTable& table);
/// Throws an Error for anything damaged.
VariableTable readVariableTable(std::string_view bytes);
}  // namespace swell
