// The passes, in order.
#include "combine/join_half_loads.h"
#include "combine/number_values.h"
#include "combine/pair_lds_accesses.h"
#include "combine/remove_dead_code.h"
#include "driver/pass.h"
#include "exec/fuse_masks.h"
#include "exec/lower_control_flow.h"
#include "finish/branches/fold_branches.h"
#include "finish/branches/indexed_moves.h"
#include "finish/branches/lower_late_branches.h"
#include "finish/branches/remove_skips.h"
#include "finish/branches/trim_masks.h"
#include "finish/delay_alu.h"
#include "finish/expand_inline_asm.h"
#include "finish/hard_clauses.h"
#include "finish/hazards/resolve_hazards.h"
#include "finish/long_branches.h"
#include "finish/lower_last_pseudos.h"
#include "finish/memory_model.h"
#include "finish/mode_register.h"
#include "finish/reorder/reorder_allocated.h"
#include "finish/shrink/shrink_instructions.h"
#include "finish/waits/insert_waits.h"
#include "flow/divergence.h"
#include "flow/linearize.h"
#include "flow/order_blocks.h"
#include "legalize/bypass_wide_division.h"
#include "legalize/legalize.h"
#include "pipeline/annotated_schedule.h"
#include "pipeline/pipeline_loops.h"
#include "pipeline/predication.h"
#include "prepare/join_phis.h"
#include "prepare/mark_unclobbered.h"
#include "prepare/merge_accesses.h"
#include "prepare/place_code.h"
#include "prepare/promote_private.h"
#include "prepare/reduce_strength.h"
#include "prepare/relate_addresses.h"
#include "prepare/remove_dead_values.h"
#include "prepare/simplify.h"
#include "prepare/simplify_flow.h"
#include "regalloc/allocate_registers.h"
#include "schedule/schedule.h"
#include "select/expand/choose_indexing.h"
#include "select/expand/expand_pseudos.h"
#include "select/expand/lower_kills.h"
#include "select/select.h"
#include "select/special/fold_dpp.h"
#include "select/special/lower_calls.h"
#include "select/special/preload_arguments.h"
#include "select/special/wave_atomics.h"
#include "select/special/wave_reductions.h"
#include "select/special/whole_wave.h"

namespace swell {
namespace {
constexpr Pass::When kOptional = Pass::When::Optimising;

void chooseIndexingAndMark(Function& function, const Target& target) {
  if (chooseIndexing(function, target)) markDivergence(function, target);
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
      {"promote-private", promotePrivateMemory, kOptional},
      {"bypass-slow-division", bypassWideDivisions, kOptional},
      {"legalize", legalize},
      {"simplify", simplify, kOptional},
      {"join-phis", joinPhis, kOptional},
      {"mark-unclobbered", markUnclobberedLoads, kOptional},
      {"remove-dead-values", removeDeadValues},
  };
  return kPasses;
}

std::span<const Pass> gcnPasses() {
  static constexpr Pass kPasses[] = {
      {"lower-calls", lowerCalls},
      {"preload-arguments", preloadArguments},
      {"simplifycfg", simplifyFlow, kOptional},
      {"order-blocks", orderBlocks},
      {"licm", hoistInvariants, kOptional},
      {"sink", sinkInstructions, kOptional},
      {"slsr", relateAddresses, kOptional},
      {"loop-reduce", reduceLoopStrength, kOptional},
      {"uniformity", markDivergence},
      {"choose-indexing", chooseIndexingAndMark, kOptional},
      {"amdgpu-atomic-optimizer", withNewBlocks<combineWaveAtomics>, kOptional},
      {"wave-reductions", withNewBlocks<expandWaveReductions>},
      {"load-store-vectorizer", mergeAccesses, kOptional},
      {"keep-leaked-values", keepLeakedValues},
      {"amdgpu-isel", selectInstructions},
      {"spread-wide-lanes", spreadWideLanes},
      {"si-load-store-opt", pairLdsAccesses, kOptional},
      {"machine-cse", numberMachineValues, kOptional},
      {"gcn-dpp-combine", foldDppMoves, kOptional},
      {"join-half-loads", joinHalfLoads, kOptional},
      {"dead-mi-elimination", removeDeadMachineCode, kOptional},
      {"pipeliner", pipelineLoops, kOptional},
      {"linearize", linearize},
      {"dead-mi-elimination", removeDeadMachineCode, kOptional},
      {"si-wqm", lowerKills},
      {"finalize-isel", expandPseudos},
      {"machine-scheduler", scheduleInstructions, kOptional},
      {"si-lower-control-flow", lowerControlFlow},
      {"si-optimize-exec-masking", fuseMasks},
      {"si-wqm", switchWideLanes},
      {"regalloc", allocateRegisters},
      {"expand-indexed-moves", expandIndexedMoves},
      {"branch-folder", foldBranches, kOptional},
      {"trim-masks", trimMasks, kOptional},
      {"si-pre-emit-peephole", runPeepholes, kOptional},
      {"branch-folder", foldBranches, kOptional},
      {"si-late-branch-lowering", lowerLateBranches},
      {"expand-predication", expandPredication, kOptional},
      {"si-shrink-instructions", shrinkInstructions, kOptional},
      {"postmisched", reorderAllocatedCode, kOptional},
      {"expand-inline-asm", expandInlineAsm},
      {"si-memory-legalizer", applyMemoryModel},
      {"si-mode-register", switchFloatModes},
      {"si-insert-waitcnts", insertWaits},
      {"lower-last-pseudos", lowerLastPseudos},
      {"post-RA-hazard-rec", resolveHazards},
      {"amdgpu-wait-sgpr-hazards", resolveSgprHazards},
      {"si-insert-hard-clauses", insertHardClauses, kOptional},
      {"amdgpu-insert-delay-alu", insertAluDelays, kOptional},
      {"branch-relaxation", relaxLongBranches},
  };
  return kPasses;
}

std::span<const Pass> standAlonePasses() {
  static constexpr Pass kPasses[] = {{"modulo-schedule-test", expandAnnotatedSchedule}};
  return kPasses;
}
}  // namespace swell
