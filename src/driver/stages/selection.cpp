#include "combine/join_half_loads.h"
#include "combine/number_values.h"
#include "combine/pair_lds_accesses.h"
#include "combine/remove_dead_code.h"
#include "driver/pass.h"
#include "flow/divergence.h"
#include "flow/linearize.h"
#include "flow/order_blocks.h"
#include "pipeline/pipeline_loops.h"
#include "prepare/merge_accesses.h"
#include "prepare/place_code.h"
#include "prepare/relate_addresses.h"
#include "prepare/simplify_flow.h"
#include "select/expand/choose_indexing.h"
#include "select/select.h"
#include "select/special/fold_dpp.h"
#include "select/special/lower_calls.h"
#include "select/special/preload_arguments.h"
#include "select/special/wave_reductions.h"
#include "select/special/whole_wave.h"

namespace swell {
namespace {
void chooseIndexingAndMark(Function& function, const Target& target) {
  if (chooseIndexing(function, target)) markDivergence(function, target);
}

void expandReductionsIntoLoops(Function& function, const Target& target) {
  if (!expandWaveReductions(function, target)) return;
  orderBlocks(function, target);
  markDivergence(function, target);
}
}  // namespace

std::span<const Pass> selectionPasses() {
  static constexpr Pass kPasses[] = {
      {"lower-calls", lowerCalls},
      {"preload-arguments", preloadArguments},
      {"simplifycfg", simplifyFlow, Pass::When::Optimising},
      {"order-blocks", orderBlocks},
      {"licm", hoistInvariants, Pass::When::Optimising},
      {"sink", sinkInstructions, Pass::When::Optimising},
      {"uniformity", markDivergence},
      {"choose-indexing", chooseIndexingAndMark, Pass::When::Optimising},
      {"wave-reductions", expandReductionsIntoLoops},
      {"slsr", relateAddresses, Pass::When::Optimising},
      {"load-store-vectorizer", mergeAccesses, Pass::When::Optimising},
      {"keep-leaked-values", keepLeakedValues},
      {"amdgpu-isel", selectInstructions},
      {"spread-wide-lanes", spreadWideLanes},
      {"si-load-store-opt", pairLdsAccesses, Pass::When::Optimising},
      {"machine-cse", numberMachineValues, Pass::When::Optimising},
      {"gcn-dpp-combine", foldDppMoves, Pass::When::Optimising},
      {"join-half-loads", joinHalfLoads, Pass::When::Optimising},
      {"dead-mi-elimination", removeDeadMachineCode, Pass::When::Optimising},
      {"pipeliner", pipelineLoops, Pass::When::Optimising},
      {"linearize", linearize},
      {"dead-mi-elimination", removeDeadMachineCode, Pass::When::Optimising},
  };
  return kPasses;
}
}  // namespace swell
