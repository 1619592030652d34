#include "driver/pass.h"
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

namespace swell {
std::span<const Pass> finishingPasses() {
  static constexpr Pass kPasses[] = {
      {"si-shrink-instructions", shrinkInstructions, Pass::When::Optimising},
      {"postmisched", reorderAllocatedCode, Pass::When::Optimising},
      {"expand-inline-asm", expandInlineAsm},
{"si-memory-legalizer", applyMemoryModel},
      {"si-mode-register", switchFloatModes},
      {"si-insert-waitcnts", insertWaits},
      {"lower-last-pseudos", lowerLastPseudos},
      {"post-RA-hazard-rec", resolveHazards},
      {"amdgpu-wait-sgpr-hazards", resolveSgprHazards},
      {"si-insert-hard-clauses", insertHardClauses, Pass::When::Optimising},
      {"amdgpu-insert-delay-alu", insertAluDelays, Pass::When::Optimising},
      {"branch-relaxation", relaxLongBranches},
  };
  return kPasses;
}
}  // namespace swell
