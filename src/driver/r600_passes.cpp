#include "driver/pass.h"
#include "ir/module.h"
#include "lower/flow/order_blocks.h"
#include "lower/remove_freezes.h"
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
  using enum Stage;
  using enum Pass::When;
  static constexpr Pass kPasses[] = {
      {"r600-promote-private", promoteEvenIfNotOptimising, kAnyGeneric},
      {"simplifycfg", simplifyFlow, kAnyGeneric, Optimising},
      {"r600-order-blocks", orderBlocks, kAnyGeneric, Always, Ordered},
      {"load-store-vectorizer", mergeVectorAccesses, Ordered, Optimising},
      {"remove-freezes", removeFreezes, Ordered},
      {"r600-isel", r600::selectInstructions, Ordered, Always, Selected},
      {"r600-dead-code", r600::removeDeadCode, Selected},
      {"r600-form-clauses", r600::formClauses, Selected},
  };
  return kPasses;
}
}  // namespace swell
