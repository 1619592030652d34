#pragma once

#include <vector>

#include "ir/function.h"

namespace swell {
/// Lets a pass copy blocks and send edges elsewhere without a thought for SSA form.
///
/// A copy of a block assigns the same values as the original, which makes them variables, and the phis of the blocks
/// that are touched turn into assignments on their edges. Until `finish`, only the successors of blocks are kept up.
/// Needs: resolved sources.
class FlowEditor {
 public:
  explicit FlowEditor(Function& function) : function_(function) {}

  /// Appends a block with the same instructions, successors and hints. References to blocks do not survive it.
  BlockId copyBlock(BlockId original);
  BlockId addJumpBlock(BlockId to);
  void redirect(BlockId from, BlockId oldTarget, BlockId to);
  void endInJump(BlockId block, BlockId to);

  /// Leaves: SSA form, resolved sources, and reachable blocks in reverse postorder. Returns whether there was any edit.
  /// Cost: that of SsaBuilder.
  bool finish();

 private:
  void markAsVariable(const Operand& result);
  void dissolvePhis(BlockId block);
  void findPredecessors();
  void restoreValues();

  Function& function_;
  std::vector<uint32_t> variableOfValue_;  ///< 1 + its number, or 0
  std::vector<ValueId> variables_;
  bool hasEdited_ = false;
};
}  // namespace swell
