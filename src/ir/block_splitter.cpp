#include "ir/block_splitter.h"

#include "ir/edit_blocks.h"
#include "ir/mir/extras.h"
#include "ir/nest_loops.h"

namespace swell {
std::vector<Inst*> BlockSplitter::open(BlockId block) {
  original_ = current_ = block;
  std::vector<Inst*> insts;
  insts.swap(function_[block].insts);
  function_[block].insts.reserve(insts.size() + 4);
  succs_ = std::move(function_[block].succs);
  logicalSuccs_ = std::move(function_[block].logicalSuccs);
  return insts;
}

BlockId BlockSplitter::newBlock() {
  const BlockId block = function_.addBlock();
  numberNewBlock(function_, block);
  nextPiece_.resize(function_.blockCount(), BlockId::None);
  return block;
}

BlockId BlockSplitter::fallIntoNewBlock(Graphs graphs) {
  const BlockId block = newBlock();
  // The edge that falls through comes before a branch out of the block, as in llc.
  function_[current_].succs.insertAt(0, block);
  function_[block].preds.push_back(current_);
  if (graphs == Graphs::Both && function_.hasLogicalGraph) addLogicalEdge(function_, current_, block);
  nextPiece_[index(current_)] = block;
  return current_ = block;
}

void BlockSplitter::closeLoop(BlockId header) {
  addEdge(function_, current_, header);
  if (function_.hasOrderedLoops) function_[header].loopEnd = current_;
}

void BlockSplitter::close() {
  const auto handOver = [&](BlockList& taken, BlockList Block::* succs, BlockList Block::* preds) {
    for (const BlockId succ : taken) {
      BlockList& list = function_[succ].*preds;
      if (current_ != original_) list[list.indexOf(original_)] = current_;
    }
    BlockList& added = function_[current_].*succs;
    taken.append(added.begin(), added.end());
    added = std::move(taken);
  };
  handOver(succs_, &Block::succs, &Block::preds);
  handOver(logicalSuccs_, &Block::logicalSuccs, &Block::logicalPreds);
  if (current_ == original_) return;
  moveProbabilities(function_, original_, current_);
  if (!function_.hasOrderedLoops) return;
  for (BlockId loop = function_[original_].loop; loop != BlockId::None && function_[loop].loopEnd == original_;
       loop = function_[loop].parentLoop)
    function_[loop].loopEnd = current_;
}

BlockId BlockSplitter::appendBlock() { return appended_.emplace_back(newBlock()); }

void BlockSplitter::finish() {
  if (function_.blockCount() == originalCount_) return;
  std::vector<BlockId> order;
  order.reserve(function_.blockCount());
  for (uint32_t at = 0; at < originalCount_; ++at)
    for (BlockId piece = BlockId(at); piece != BlockId::None; piece = nextPiece_[index(piece)]) order.push_back(piece);
  for (size_t at = order.size(); at-- > 0;)
    if (index(order[at]) >= originalCount_) deriveLiveIns(function_, order[at]);
  order.insert(order.end(), appended_.begin(), appended_.end());
  reorderBlocks(function_, order);
  if (function_.hasOrderedLoops) nestLoops(function_);
}
}  // namespace swell
