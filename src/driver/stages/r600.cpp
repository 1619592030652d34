#include "driver/pass.h"
#include "flow/order_blocks.h"
#include "r600/form_clauses.h"
#include "r600/remove_dead_code.h"
#include "r600/select.h"

namespace swell {
std::span<const Pass> r600Passes() {
  static constexpr Pass kPasses[] = {
      {"r600-order-blocks", orderBlocks},
      {"r600-isel", r600::selectInstructions},
      {"r600-dead-code", r600::removeDeadCode},
      {"r600-form-clauses", r600::formClauses},
  };
  return kPasses;
}
}  // namespace swell
