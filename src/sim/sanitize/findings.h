#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/sanitize/checks.h"
#include "support/error.h"

namespace swell::sim {
struct SourcePosition {
  std::string file;
  uint32_t line = 0, column = 0;

  bool operator==(const SourcePosition&) const = default;
};

/// One work-item's part in a finding.
struct Event {
  std::string action;  ///< with the work-item as its subject: "reads 4 bytes at offset 256"
  std::array<uint32_t, 3> workgroup = {}, workItem = {};
  uint64_t address = 0;  ///< of the instruction, in the code object
  std::string instruction;
  std::vector<SourcePosition> positions;  ///< the instruction's, and then the calls that it was inlined at
};

/// A bug at one place, told by the first time that it happened.
struct Finding {
  Check check = Check::Race;
  std::string kernel;    ///< empty for a leak
  std::string variable;  ///< "the LDS variable 'tile'"; empty if none has a part
  std::string message, remedy;
  std::vector<Event> events;
  uint64_t count = 0;

  /// Without a source position, it is laid to `inputName`.
  Error toError(std::string_view inputName) const;
};

class Findings {
 public:
  /// Adds to the count of the finding at the same place, if there is one. Returns its index.
  size_t add(Finding finding);
  void countMore(size_t index, uint64_t count) { all_[index].count += count; }
  const std::vector<Finding>& all() const { return all_; }

 private:
  std::vector<Finding> all_;
  std::unordered_map<std::string, size_t> indices_;  ///< by place
};
}  // namespace swell::sim
