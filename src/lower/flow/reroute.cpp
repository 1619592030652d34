#include "lower/flow/reroute.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/generic.h"
#include "ir/pseudo.h"

namespace swell {
BlockId addJumpBlock(Function& function, BlockId target) {
  const BlockId block = function.addBlock();
  function[block].insts.push_back(function.create(Generic::Jump, {}, {}));
  if (target != BlockId::None) addEdge(function, block, target);
  return block;
}

Operand addPhi(Function& function, BlockId block, unsigned dwords, std::span<const Operand> sources) {
  if (std::all_of(sources.begin(), sources.end(), [&](const Operand& source) { return source == sources[0]; }))
    return sources[0];
  const Operand merged = function.addValue(dwords);
  std::vector<Inst*>& insts = function[block].insts;
  insts.insert(insts.end() - 1, function.create(Pseudo::Phi, std::span(&merged, 1), sources));
  return merged;
}

BlockId mergePredecessors(Function& function, BlockId block, std::span<const BlockId> preds) {
  const BlockId merge = addJumpBlock(function, BlockId::None);
  for (const BlockId pred : preds) function[pred].succs[function[pred].succs.indexOf(block)] = merge;
  const BlockList before = std::move(function[block].preds);
  const auto isMerged = [&](BlockId pred) { return function[pred].succs.contains(merge); };
  for (const BlockId pred : before) function[isMerged(pred) ? merge : block].preds.push_back(pred);
  addEdge(function, merge, block);

  std::vector<Operand> moved;
  for (Inst* const phi : phisOf(function[block])) {
    moved.clear();
    unsigned kept = 0;
    for (unsigned at = 0; at < before.size(); ++at) {
      if (isMerged(before[at])) {
        moved.push_back(phi->source(at));
      } else {
        phi->source(kept++) = phi->source(at);
      }
    }
    phi->source(kept) = addPhi(function, merge, phi->result().dwords, moved);
    phi->sourceCount = kept + 1;
  }
  return merge;
}
}  // namespace swell
