#include "analysis/dominators.h"

namespace swell {
namespace {
constexpr uint32_t kUnvisited = ~0U;

/// A block in depth-first preorder; its links are such numbers too.
struct Vertex {
  BlockId block;
  uint32_t parent;  ///< in the search tree, and at the end in the dominator tree
  uint32_t ancestor;
  uint32_t semi;
  uint32_t leastSemi;  ///< on the compressed path to `ancestor`
  uint32_t succsLeft;
};

/// The least semi-dominator on the path from `start` up to, but not including, the first vertex at or below `limit`.
uint32_t leastSemiAbove(std::vector<Vertex>& vertices, uint32_t start, uint32_t limit, std::vector<uint32_t>& path) {
  for (uint32_t at = start; vertices[at].ancestor > limit; at = vertices[at].ancestor) path.push_back(at);
  for (; !path.empty(); path.pop_back()) {
    Vertex& vertex = vertices[path.back()];
    const Vertex& above = vertices[vertex.ancestor];
    if (above.leastSemi < vertex.leastSemi) vertex.leastSemi = above.leastSemi;
    vertex.ancestor = above.ancestor;
  }
  return vertices[start].leastSemi;
}
}  // namespace

Dominators::Dominators(const Function& function, Graph graph) : nodes_(function.blockCount()) {
  if (function.blocks.empty()) return;
  const auto succs = graph == Graph::Logical ? &Block::logicalSuccs : &Block::succs;
  const auto preds = graph == Graph::Logical ? &Block::logicalPreds : &Block::preds;
  std::vector<uint32_t> numberOf(function.blockCount(), kUnvisited);
  std::vector<Vertex> vertices;
  vertices.reserve(function.blockCount());
  reversePostorder_.reserve(function.blockCount());
  const auto visit = [&](BlockId block, uint32_t parent) {
    const auto self = static_cast<uint32_t>(vertices.size());
    vertices.push_back({block, parent, parent, self, self, (function[block].*succs).size()});
    return numberOf[index(block)] = self;
  };
  // The last successor is searched first, so that the first comes first in reverse postorder.
  for (uint32_t at = visit(BlockId(0), 0);;) {
    if (vertices[at].succsLeft) {
      const BlockId succ = (function[vertices[at].block].*succs)[--vertices[at].succsLeft];
      if (numberOf[index(succ)] == kUnvisited) at = visit(succ, at);
      continue;
    }
    reversePostorder_.push_back(vertices[at].block);
    if (at == 0) break;
    at = vertices[at].parent;
  }
  const auto count = static_cast<uint32_t>(vertices.size());
  for (uint32_t at = 0; at < count / 2; ++at) std::swap(reversePostorder_[at], reversePostorder_[count - 1 - at]);

  std::vector<uint32_t> path;
  for (uint32_t at = count - 1; at > 0; --at) {
    uint32_t semi = vertices[at].parent;
    for (const BlockId pred : function[vertices[at].block].*preds) {
      const uint32_t from = numberOf[index(pred)];
      if (from == kUnvisited) continue;
      const uint32_t candidate = from <= at ? from : leastSemiAbove(vertices, from, at, path);
      if (candidate < semi) semi = candidate;
    }
    vertices[at].semi = vertices[at].leastSemi = semi;
  }
  for (uint32_t at = 1; at < count; ++at)
    while (vertices[at].parent > vertices[at].semi) vertices[at].parent = vertices[vertices[at].parent].parent;

  const auto node = [&](uint32_t at) -> Node& { return nodes_[index(vertices[at].block)]; };
  for (uint32_t at = count; at-- > 0;) {
    ++node(at).size;
    if (at) node(vertices[at].parent).size += node(at).size;
  }
  std::vector<uint32_t>& nextFree = numberOf;
  nextFree[0] = 1;
  for (uint32_t at = 1; at < count; ++at) {
    const uint32_t parent = vertices[at].parent;
    node(at).parent = vertices[parent].block;
    node(at).depth = node(parent).depth + 1;
    node(at).first = nextFree[parent];
    nextFree[parent] += node(at).size;
    nextFree[at] = node(at).first + 1;
  }
}
}  // namespace swell
