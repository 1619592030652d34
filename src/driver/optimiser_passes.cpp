// The optimiser's passes by name. driver/optimise_function.cpp has their order.
#include "driver/pass.h"
#include "ir/generic_builder.h"
#include "opt/calls/inlining_plan.h"
#include "opt/flow/sort_blocks.h"
#include "opt/flow/thread_jumps.h"
#include "opt/loops/rotate_loops.h"
#include "opt/loops/unroll_loops.h"
#include "opt/memory/infer_spaces.h"
#include "opt/memory/remove_dead_stores.h"
#include "opt/pair_floats.h"
#include "opt/place_code.h"
#include "opt/promote_private.h"
#include "opt/propagate/propagate.h"
#include "opt/remove_markers.h"
#include "opt/simplify_flow.h"

namespace swell {
namespace {
/// Gives text what the passes before would have seen to.
template <auto Run>
void onItsOwn(Function& function, const Target& target) {
  sortBlocks(function);
  resolveAllSources(function);
  function.hasOrderedLoops = false;
  Run(function, target);
}

template <bool (*Unroll)(Function&, uint64_t&)>
void withWholeBudget(Function& function, const Target&) {
  uint64_t budget = kUnrollingBudget;
  Unroll(function, budget);
}

void inlineWhatPays(Function& function, const Target& target) {
  const InliningPlan plan(*function.module, target);
  uint64_t allowance = plan.sharedAllowance();
  plan.inlineInto(function, allowance);
}
}  // namespace

std::span<const Pass> optimiserPasses() {
  static constexpr Pass kPasses[] = {
      {"inline", onItsOwn<inlineWhatPays>, Stage::Generic},
      {"split-aggregates", onItsOwn<splitAggregates>, Stage::Generic},
      {"propagate", onItsOwn<propagateValues>, Stage::Generic},
      {"simplify-branches", onItsOwn<simplifyBranches>, Stage::Generic},
      {"thread-jumps", onItsOwn<threadJumps>, Stage::Generic},
      {"infer-address-spaces", onItsOwn<inferAddressSpaces>, Stage::Generic},
      {"unroll-fully", onItsOwn<withWholeBudget<unrollLoopsFully>>, Stage::Generic},
      {"mark-arguments", onItsOwn<markArgumentAccesses>, Stage::Generic},
      {"remove-markers", onItsOwn<removeMarkers>, Stage::Generic},
      {"unroll-partly", onItsOwn<withWholeBudget<unrollLoopsPartly>>, Stage::Generic},
      {"rotate-loops", onItsOwn<rotateLoops>, Stage::Generic},
      {"hoist", hoistLoadsAndInvariants, Stage::Ordered},
      {"sink-loads", sinkLoadsAndInstructions, Stage::Ordered},
      {"remove-dead-stores", onItsOwn<removeDeadStores>, Stage::Generic},
      {"pair-floats", onItsOwn<pairFloats>, Stage::Generic},
  };
  return kPasses;
}
}  // namespace swell
