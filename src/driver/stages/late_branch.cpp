#include "driver/pass.h"
#include "finish/branches/fold_branches.h"
#include "finish/branches/indexed_moves.h"
#include "finish/branches/lower_late_branches.h"
#include "finish/branches/remove_skips.h"
#include "finish/branches/trim_masks.h"

namespace swell {
namespace {
void runPeepholes(Function& function, const Target& target) {
  mergeIndexModes(function, target);
  removeShortSkips(function, target);
}
}  // namespace

std::span<const Pass> lateBranchPasses() {
  static constexpr Pass kPasses[] = {
      {"expand-indexed-moves", expandIndexedMoves},
      {"branch-folder", foldBranches, Pass::When::Optimising},
      {"trim-masks", trimMasks, Pass::When::Optimising},
      {"si-pre-emit-peephole", runPeepholes, Pass::When::Optimising},
      {"branch-folder", foldBranches, Pass::When::Optimising},
      {"si-late-branch-lowering", lowerLateBranches},
  };
  return kPasses;
}
}  // namespace swell
