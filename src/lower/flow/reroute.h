#pragma once

#include <span>

#include "ir/function.h"

namespace swell {
/// Appends a block of generic code that only jumps to `target`, or that has no edge yet if `target` is None.
BlockId addJumpBlock(Function& function, BlockId target);

/// Sends the edges from `preds` to `block` through one new block, which merges their Phi sources. It becomes the
/// last predecessor of `block`.
BlockId mergePredecessors(Function& function, BlockId block, std::span<const BlockId> preds);

/// A new Phi in `block`, which so far has only Phis and its last instruction; or the source, if all are the same.
Operand addPhi(Function& function, BlockId block, unsigned dwords, std::span<const Operand> sources);
}  // namespace swell
