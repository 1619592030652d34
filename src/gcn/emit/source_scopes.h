#pragma once

#include <map>

#include "ir/module.h"
#include "object/line_table.h"

namespace swell {
/// Makes the scopes of a line table from the chains of calls in a function's locations.
class ScopeFinder {
 public:
  ScopeFinder(const Function& function, std::vector<SourceScope>& scopes);

  /// What LineRow::scope is for an entry of Function::locations. A chain of more than 64 calls loses the inner ones.
  uint32_t scopeOf(uint32_t location);

 private:
  const Function& function_;
  std::vector<SourceScope>& scopes_;
  const bool hasInlinedCalls_;
  std::vector<uint32_t> depths_;                             ///< of each scope
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> known_;  ///< by the call's location and the routine
};
}  // namespace swell
