#include "analysis/natural_loops.h"

namespace swell {
namespace {
template <class Predicate>
void markLoops(Function& function, Predicate isBackEdge) {
  std::vector<BlockId> outermost(function.blockCount()), pending;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    Block& block = function.blocks[at];
    block.loop = block.parentLoop = block.loopEnd = BlockId::None;
    outermost[at] = BlockId(at);
  }
  const auto representative = [&](BlockId block) {
    while (outermost[index(block)] != block) {
      BlockId& link = outermost[index(block)];
      link = outermost[index(link)];  // halves the path
      block = link;
    }
    return block;
  };
  for (uint32_t at = function.blockCount(); at-- > 0;) {
    const auto header = BlockId(at);
    for (const BlockId pred : function[header].preds)
      if (pred >= header && isBackEdge(pred, header)) pending.push_back(pred);
    if (!pending.empty()) function[header].loop = header;
    while (!pending.empty()) {
      const BlockId member = representative(pending.back());
      pending.pop_back();
      if (member == header) continue;
      outermost[index(member)] = header;
      Block& block = function[member];
      (block.loop == member ? block.parentLoop : block.loop) = header;
      pending.insert(pending.end(), block.preds.begin(), block.preds.end());
    }
  }
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    Block& block = function.blocks[at];
    const bool isHeader = block.loop == BlockId(at);
    const BlockId outer = isHeader ? block.parentLoop : block.loop;
    block.loopDepth = (outer == BlockId::None ? 0 : function[outer].loopDepth) + isHeader;
  }
}
}  // namespace

void findLoops(Function& function) {
  markLoops(function, [](BlockId, BlockId) { return true; });
}

void findLoops(Function& function, const Dominators& dominators) {
  markLoops(function, [&](BlockId from, BlockId to) { return dominators.dominates(to, from); });
}
}  // namespace swell
