#pragma once

#include <vector>

#include "ir/function.h"

namespace swell {
enum class Graph : bool { Linear, Logical };

/// The dominator tree of any flow graph, in any order of blocks.
/// Cost: near linear (semi-dominators with path compression), without recursion.
class Dominators {
 public:
  explicit Dominators(const Function& function, Graph graph = Graph::Linear);

  /// None for the entry and for a block that it does not reach.
  BlockId parent(BlockId block) const { return nodes_[index(block)].parent; }
  bool isReachable(BlockId block) const { return nodes_[index(block)].size != 0; }
  /// In constant time. A block dominates itself.
  bool dominates(BlockId above, BlockId below) const {
    return isReachable(below) && nodes_[index(below)].first - nodes_[index(above)].first < nodes_[index(above)].size;
  }
  uint32_t depth(BlockId block) const { return nodes_[index(block)].depth; }
  /// The reachable blocks, each before its successors but for those along retreating edges.
  const std::vector<BlockId>& reversePostorder() const { return reversePostorder_; }

 private:
  struct Node {
    BlockId parent = BlockId::None;
    uint32_t first = 0;  ///< in a preorder of the tree
    uint32_t size = 0;   ///< of its subtree
    uint32_t depth = 0;
  };
  std::vector<Node> nodes_;
  std::vector<BlockId> reversePostorder_;
};
}  // namespace swell
