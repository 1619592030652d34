#include "driver/pass.h"
#include "select/expand/expand_pseudos.h"
#include "select/expand/lower_kills.h"

namespace swell {
std::span<const Pass> expansionPasses() {
  static constexpr Pass kPasses[] = {
      {"si-wqm", lowerKills},
      {"finalize-isel", expandPseudos},
  };
  return kPasses;
}
}  // namespace swell
