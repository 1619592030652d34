#pragma once

#include <span>

#include "ir/function.h"

namespace swell {
/// The flow graphs that an edit concerns.
enum class Graphs : uint8_t { LinearOnly, Both };

/// The Phis at the top of a block.
std::span<Inst* const> phisOf(const Block& block);

/// The predecessors that the sources of `phi`, in `block`, belong to.
const BlockList& phiPredecessors(const Function& function, const Block& block, const Inst& phi);

/// Whether `block` lies in the loop that `header` heads. Every block lies in None. Needs ordered loops.
inline bool loopContains(const Function& function, BlockId header, BlockId block) {
  return header == BlockId::None || (header <= block && block <= function[header].loopEnd);
}

/// These two leave the Phis of `to` and the branches of `from` to the caller.
void addEdge(Function& function, BlockId from, BlockId to);
void addLogicalEdge(Function& function, BlockId from, BlockId to);

/// These two drop the edge's source from the Phis that follow that graph.
void removeEdge(Function& function, BlockId from, BlockId to);
void removeLogicalEdge(Function& function, BlockId from, BlockId to);

/// For a pass that has only taken successors away: drops the predecessors and Phi sources that went with them.
/// Cost: linear in the function.
void dropStalePredecessors(Function& function);

/// Makes the closing instructions of `block` that name `oldTarget` name `newTarget`. A LaneBranch belongs to the
/// logical graph. Edges are left alone.
void retargetBranches(Block& block, BlockId oldTarget, BlockId newTarget, Graphs graphs);

/// Appends an empty block that takes the place of the linear edge, or of the edge in both graphs.
/// It joins the innermost loop that holds both ends. The caller gives it a jump or a place by `reorderBlocks`.
BlockId splitEdge(Function& function, BlockId from, BlockId to, Graphs graphs = Graphs::LinearOnly);

/// Appends a block that takes over the instructions of `block` from `position` on, and its successors in both graphs.
/// The caller joins the two by edges, and gives it a place.
BlockId splitBlock(Function& function, BlockId block, size_t position);

/// Renumbers the blocks so that they come in `order`. Those left out are deleted, with their edges and Phi sources.
/// Cost: linear in the function, so collect the changes of a pass and call it once.
void reorderBlocks(Function& function, std::span<const BlockId> order);
}  // namespace swell
