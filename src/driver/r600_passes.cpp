#include "driver/pass.h"
#include "ir/module.h"
#include "lower/flow/order_blocks.h"
#include "opt/merge_accesses.h"
#include "opt/promote_private.h"
#include "opt/simplify_flow.h"
#include "r600/form_clauses.h"
#include "r600/remove_dead_code.h"
#include "r600/select.h"

namespace swell {
namespace {
/// Unoptimised code keeps every variable in private memory. The registers have no room for so many, and a pointer
/// would lose its buffer there.
void promoteEvenIfNotOptimising(Function& function, const Target& target) {
  if (!function.module->options.optimises()) promotePrivateMemory(function, target);
}

/// There is no scalar unit, so no load may be merged by its rules.
void mergeVectorAccesses(Function& function, const Target& target) {
  for (Value& value : function.values) value.bank = Bank::Vector;
  mergeAccesses(function, target);
}
}  // namespace

// Nothing is hoisted out of loops, since there is no memory to spill to.
std::span<const Pass> r600Passes() {
  static constexpr Pass kPasses[] = {
      {"r600-promote-private", promoteEvenIfNotOptimising},
      {"simplifycfg", simplifyFlow, Pass::When::Optimising},
      {"r600-order-blocks", orderBlocks},
      {"load-store-vectorizer", mergeVectorAccesses, Pass::When::Optimising},
      {"r600-isel", r600::selectInstructions},
      {"r600-dead-code", r600::removeDeadCode},
      {"r600-form-clauses", r600::formClauses},
  };
  return kPasses;
}
}  // namespace swell
