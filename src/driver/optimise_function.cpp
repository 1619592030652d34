// The optimiser's passes, in order. docs/optimiser.md says what each is for.
#include "driver/optimise_function.h"

#include "analysis/loop_nest.h"
#include "driver/pipeline.h"
#include "lower/flow/order_blocks.h"
#include "opt/calls/inline_calls.h"
#include "opt/calls/inlining_plan.h"
#include "opt/compact.h"
#include "opt/flow/sort_blocks.h"
#include "opt/flow/thread_jumps.h"
#include "opt/join_phis.h"
#include "opt/loops/rotate_loops.h"
#include "opt/loops/unroll_loops.h"
#include "opt/memory/infer_spaces.h"
#include "opt/memory/remove_dead_stores.h"
#include "opt/pair_floats.h"
#include "opt/place_code.h"
#include "opt/promote_private.h"
#include "opt/propagate/propagate.h"
#include "opt/remove_dead_values.h"
#include "opt/remove_markers.h"
#include "opt/simplify_flow.h"
#include "target/target.h"

namespace swell {
namespace {
/// A round frees the variables that the last one's pointed to. Most code needs one or two.
constexpr unsigned kMostRounds = 10;
/// A round unrolls the loops whose counts the last one made constant.
constexpr unsigned kMostUnrollingRounds = 4;
}  // namespace

template <class Pass>
auto FunctionOptimiser::run(std::string_view name, Pass pass) {
  if constexpr (std::is_void_v<decltype(pass(function_, target_))>) {
    pass(function_, target_);
    closePass(name, function_, target_, log_, stopwatch_);
  } else {
    const bool hasChanged = pass(function_, target_);
    closePass(name, function_, target_, log_, stopwatch_);
    return hasChanged;
  }
}

bool FunctionOptimiser::propagate() {
  const bool hasLostPhi = run("propagate", propagateValues);
  run("remove-dead-values", removeDeadValues);
  return hasLostPhi;
}

void FunctionOptimiser::settle() {
  run("split-aggregates", splitAggregates);
  for (unsigned round = 0; round < kMostRounds; ++round) {
    bool goesOn = propagate();
    run("join-phis", joinPhis);
    if (hasFlatAccess(function_) && run("infer-address-spaces", inferAddressSpaces)) {
      run("remove-dead-values", removeDeadValues);
      goesOn = true;
    }
    // A select of two addresses keeps both objects in memory until it is folded.
    goesOn |= run("simplify-branches", simplifyBranches) && !function_.frame.empty();
    goesOn |= run("thread-jumps", threadJumps);
    goesOn |= run("split-aggregates", splitAggregates);
    if (!goesOn) break;
  }
}

void FunctionOptimiser::prepare(const InliningPlan& plan, uint64_t& allowance) {
  stopwatch_.restart();
  sortBlocks(function_);
  run("inline", [&](Function& caller, const Target&) { return plan.inlineInto(caller, allowance); });
  if (function_.attributes.isLeftAsWritten) return;
  settle();
  uint64_t budget = kUnrollingBudget;
  const auto unroll = [&](Function& function, const Target&) { return unrollLoopsFully(function, budget); };
  for (unsigned round = 0; round < kMostUnrollingRounds && run("unroll-fully", unroll); ++round) {
    run("simplify-branches", simplifyBranches);
    settle();
  }
  run("compact", [](Function& function, const Target&) { compact(function); });
}

void FunctionOptimiser::finish() {
  stopwatch_.restart();
  if (function_.attributes.isLeftAsWritten) return run("remove-markers", removeMarkers);
  run("infer-address-spaces", inferAddressSpaces);
  run("mark-arguments", markArgumentAccesses);
  run("remove-markers", removeMarkers);
  uint64_t budget = kUnrollingBudget;
  run("unroll-partly", [&](Function& function, const Target&) { return unrollLoopsPartly(function, budget); });
  run("rotate-loops", rotateLoops);
  propagate();
  run("simplify-branches", simplifyBranches);
  // The R600 family has no memory to spill to.
  if (LoopNest::hasBackwardEdge(function_) && !target_.isR600()) {
    run("order-blocks", orderBlocks);
    run("hoist", hoistLoadsAndInvariants);
    run("sink-loads", sinkLoadsAndInstructions);
    function_.hasOrderedLoops = false;
  }
  run("remove-dead-stores", removeDeadStores);
  run("pair-floats", pairFloats);
  run("compact", [](Function& function, const Target&) { compact(function); });
}
}  // namespace swell
