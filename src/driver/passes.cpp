// The passes in order, stage by stage. A row is: the name, the function, the stage that it needs, whether -O0 runs it,
// and the stage that it leaves if that is another.
#include "analysis/divergence.h"
#include "driver/pass.h"
#include "gcn/combine/join_half_loads.h"
#include "gcn/combine/number_values.h"
#include "gcn/combine/pair_lds_accesses.h"
#include "gcn/combine/remove_dead_code.h"
#include "gcn/combine/share_products.h"
#include "gcn/exec/fuse_masks.h"
#include "gcn/exec/lower_control_flow.h"
#include "gcn/finish/branches/fold_branches.h"
#include "gcn/finish/branches/indexed_moves.h"
#include "gcn/finish/branches/lower_late_branches.h"
#include "gcn/finish/branches/remove_skips.h"
#include "gcn/finish/branches/trim_masks.h"
#include "gcn/finish/delay_alu.h"
#include "gcn/finish/expand_inline_asm.h"
#include "gcn/finish/hard_clauses.h"
#include "gcn/finish/hazards/resolve_hazards.h"
#include "gcn/finish/hazards/shift_amounts.h"
#include "gcn/finish/long_branches.h"
#include "gcn/finish/lower_last_pseudos.h"
#include "gcn/finish/memory_model.h"
#include "gcn/finish/mode_register.h"
#include "gcn/finish/reorder/reorder_allocated.h"
#include "gcn/finish/shrink/shrink_instructions.h"
#include "gcn/finish/waits/insert_waits.h"
#include "gcn/flow/linearize.h"
#include "gcn/pipeline/annotated_schedule.h"
#include "gcn/pipeline/pipeline_loops.h"
#include "gcn/pipeline/predication.h"
#include "gcn/regalloc/allocate_registers.h"
#include "gcn/schedule/schedule.h"
#include "gcn/select/expand/expand_pseudos.h"
#include "gcn/select/expand/lower_kills.h"
#include "gcn/select/select.h"
#include "gcn/select/special/fold_dpp.h"
#include "gcn/select/special/whole_wave.h"
#include "lower/bound_indices.h"
#include "lower/bypass_wide_division.h"
#include "lower/choose_indexing.h"
#include "lower/flow/order_blocks.h"
#include "lower/legalize/legalize.h"
#include "lower/lower_calls.h"
#include "lower/preload_arguments.h"
#include "lower/remove_freezes.h"
#include "lower/wave_atomics.h"
#include "lower/wave_reductions.h"
#include "opt/compact.h"
#include "opt/join_phis.h"
#include "opt/mark_unclobbered.h"
#include "opt/merge_accesses.h"
#include "opt/place_code.h"
#include "opt/promote_private.h"
#include "opt/reduce_strength.h"
#include "opt/relate_addresses.h"
#include "opt/relax_barriers.h"
#include "opt/remove_dead_values.h"
#include "opt/simplify/simplify.h"
#include "opt/simplify_flow.h"

namespace swell {
namespace {
using enum Stage;
constexpr Pass::When kAlways = Pass::When::Always, kOptional = Pass::When::Optimising;

template <bool (*AddValues)(Function&, const Target&)>
void withNewValues(Function& function, const Target& target) {
  if (AddValues(function, target)) markDivergence(function, target);
}

template <bool (*AddBlocks)(Function&, const Target&)>
void withNewBlocks(Function& function, const Target& target) {
  if (!AddBlocks(function, target)) return;
  removeDeadValues(function, target);
  orderBlocks(function, target);
  markDivergence(function, target);
}

void runPeepholes(Function& function, const Target& target) {
  mergeIndexModes(function, target);
  removeShortSkips(function, target);
}
}  // namespace

std::span<const Pass> genericPasses() {
  static constexpr Pass kPasses[] = {
      {"promote-private", promotePrivateMemory, kAnyGeneric, kOptional},
      {"bypass-slow-division", bypassWideDivisions, kAnyGeneric, kOptional},
      {"legalize", legalize, kAnyGeneric},
      {"simplify", simplify, kAnyGeneric, kOptional},
      {"join-phis", joinPhis, kAnyGeneric, kOptional},
      {"mark-unclobbered", markUnclobberedLoads, kAnyGeneric, kOptional},
      {"remove-dead-values", removeDeadValues, kAnyGeneric},
  };
  return kPasses;
}

std::span<const Pass> gcnPasses() {
  static constexpr Pass kPasses[] = {
      // Generic code, in any flow graph.
      {"lower-calls", lowerCalls, kAnyGeneric},
      {"preload-arguments", preloadArguments, kAnyGeneric},
      {"simplifycfg", simplifyFlow, kAnyGeneric, kOptional},
      {"order-blocks", orderBlocks, kAnyGeneric, kAlways, Ordered},

      // Generic code, with ordered loops.
      {"licm", hoistInvariants, Ordered, kOptional},
      {"sink", sinkInstructions, Ordered, kOptional},
      {"relax-barriers", relaxBarriers, Ordered, kOptional},
      {"slsr", relateAddresses, Ordered, kOptional},
      {"loop-reduce", reduceLoopStrength, Ordered, kOptional},
      {"uniformity", markDivergence, Ordered},
      {"choose-indexing", withNewValues<chooseIndexing>, Ordered, kOptional},
      {"bound-indices", withNewValues<boundIndices>, Ordered},
      {"amdgpu-atomic-optimizer", withNewBlocks<combineWaveAtomics>, Ordered, kOptional},
      {"wave-reductions", withNewBlocks<expandWaveReductions>, Ordered},
      {"load-store-vectorizer", mergeAccesses, Ordered, kOptional},
      {"remove-freezes", removeFreezes, Ordered},
      {"keep-leaked-values", keepLeakedValues, Ordered},
      {"amdgpu-isel", selectInstructions, Ordered, kAlways, Selected},

      // Selected: machine instructions, as one lane sees them.
      {"spread-wide-lanes", spreadWideLanes, Selected | Linear},
      {"si-load-store-opt", pairLdsAccesses, Selected | Linear, kOptional},
      {"share-products", shareProducts, Selected, kOptional},
      {"machine-cse", numberMachineValues, Selected, kOptional},
      {"gcn-dpp-combine", foldDppMoves, Selected | Linear, kOptional},
      {"join-half-loads", joinHalfLoads, Selected | Linear, kOptional},
      {"dead-mi-elimination", removeDeadMachineCode, Selected | Linear, kOptional},
      {"pipeliner", pipelineLoops, Selected, kOptional},
      {"linearize", linearize, Selected, kAlways, Linear},

      // Linear: the wave's own flow graph, with its masks.
      {"dead-mi-elimination", removeDeadMachineCode, Selected | Linear, kOptional},
      {"compact", compactMachineCode, Linear, kOptional},
      {"si-wqm", lowerKills, Linear},
      {"finalize-isel", expandPseudos, Linear},
      {"machine-scheduler", scheduleInstructions, Linear, kOptional},
      {"si-lower-control-flow", lowerControlFlow, Linear},
      {"si-optimize-exec-masking", fuseMasks, Linear},
      {"si-wqm", switchWideLanes, Linear},
      {"regalloc", allocateRegisters, Linear, kAlways, Allocated},

      // Allocated: hardware registers.
      {"expand-indexed-moves", expandIndexedMoves, Allocated},
      {"branch-folder", foldBranches, Allocated, kOptional},
      {"trim-masks", trimMasks, Allocated, kOptional},
      {"si-pre-emit-peephole", runPeepholes, Allocated, kOptional},
      {"branch-folder", foldBranches, Allocated, kOptional},
      {"si-late-branch-lowering", lowerLateBranches, Allocated},
      {"expand-predication", expandPredication, Allocated, kOptional},
      {"si-shrink-instructions", shrinkInstructions, Allocated, kOptional},
      {"postmisched", reorderAllocatedCode, Allocated, kOptional},
      {"expand-inline-asm", expandInlineAsm, Allocated},
      {"move-shift-amounts", moveShiftAmounts, Allocated},
      {"si-memory-legalizer", applyMemoryModel, Allocated},
      {"si-mode-register", switchFloatModes, Allocated},
      {"si-insert-waitcnts", insertWaits, Allocated},
      {"lower-last-pseudos", lowerLastPseudos, Allocated},
      {"post-RA-hazard-rec", resolveHazards, Allocated},
      {"amdgpu-wait-sgpr-hazards", resolveSgprHazards, Allocated},
      {"si-insert-hard-clauses", insertHardClauses, Allocated, kOptional},
      {"amdgpu-insert-delay-alu", insertAluDelays, Allocated, kOptional},
      {"branch-relaxation", relaxLongBranches, Allocated},
  };
  return kPasses;
}

std::span<const Pass> standAlonePasses() {
  static constexpr Pass kPasses[] = {{"modulo-schedule-test", expandAnnotatedSchedule, Selected | Linear}};
  return kPasses;
}
}  // namespace swell
