#include "driver/pass.h"
#include "legalize/legalize.h"
#include "prepare/remove_dead_values.h"

namespace swell {
std::span<const Pass> genericPasses() {
  static constexpr Pass kPasses[] = {
      {"legalize", legalize},
      {"remove-dead-values", removeDeadValues},
  };
  return kPasses;
}
}  // namespace swell
