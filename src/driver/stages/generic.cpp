#include "driver/pass.h"
#include "legalize/legalize.h"
#include "prepare/join_phis.h"
#include "prepare/mark_unclobbered.h"
#include "prepare/promote_private.h"
#include "prepare/remove_dead_values.h"
#include "prepare/simplify.h"

namespace swell {
std::span<const Pass> genericPasses() {
  static constexpr Pass kPasses[] = {
      {"promote-private", promotePrivateMemory, Pass::When::Optimising},
      {"legalize", legalize},
      {"simplify", simplify, Pass::When::Optimising},
      {"join-phis", joinPhis, Pass::When::Optimising},
      {"mark-unclobbered", markUnclobberedLoads, Pass::When::Optimising},
      {"remove-dead-values", removeDeadValues},
  };
  return kPasses;
}
}  // namespace swell
