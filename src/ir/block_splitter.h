#pragma once

#include <vector>

#include "ir/edit_blocks.h"

namespace swell {
/// Rewrites the blocks of machine code in their order, and lets a pass start new blocks as it goes. The last piece of
/// a block takes over its successors in both graphs. Unlike `splitBlock`, many cuts of one block take linear time.
class BlockSplitter {
 public:
  explicit BlockSplitter(Function& function) : function_(function) {}

  /// Takes the instructions out of `block`, to be added again.
  std::vector<Inst*> open(BlockId block);
  void add(Inst* inst) { function_[current_].insts.push_back(inst); }
  BlockId current() const { return current_; }
  /// Goes on in a new block that the current one falls into, for the wave and, unless told otherwise, for its lanes.
  BlockId fallIntoNewBlock(Graphs graphs = Graphs::Both);
  /// Makes the blocks from `header` to the current one a loop on the linear graph.
  void closeLoop(BlockId header);
  void close();

  /// A block that will come after all others.
  BlockId appendBlock();
  /// Puts the blocks in their places. Their ids change.
  void finish();

 private:
  BlockId newBlock();

  Function& function_;
  BlockId original_ = BlockId::None, current_ = BlockId::None;
  BlockList succs_, logicalSuccs_;
  std::vector<BlockId> nextPiece_, appended_;
  uint32_t originalCount_ = function_.blockCount();
};
}  // namespace swell
