// The passes, in order.
#include "analysis/divergence.h"
#include "driver/pass.h"
#include "gcn/combine/join_half_loads.h"
#include "gcn/combine/number_values.h"
#include "gcn/combine/pair_lds_accesses.h"
#include "gcn/combine/remove_dead_code.h"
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
#include "lower/bypass_wide_division.h"
#include "lower/choose_indexing.h"
#include "lower/flow/order_blocks.h"
#include "lower/legalize/legalize.h"
#include "lower/lower_calls.h"
#include "lower/preload_arguments.h"
#include "lower/wave_atomics.h"
#include "lower/wave_reductions.h"
#include "opt/join_phis.h"
#include "opt/mark_unclobbered.h"
#include "opt/merge_accesses.h"
#include "opt/place_code.h"
#include "opt/promote_private.h"
#include "opt/reduce_strength.h"
#include "opt/relate_addresses.h"
#include "opt/remove_dead_values.h"
#include "opt/simplify/simplify.h"
#include "opt/simplify_flow.h"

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
