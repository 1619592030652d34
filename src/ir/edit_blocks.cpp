#include "ir/edit_blocks.h"

#include "ir/pseudo.h"

namespace swell {
namespace {
enum class Graph : uint8_t { Linear, Logical };

bool followsLogicalGraph(const Function& function, const Inst& phi) {
  return function.hasLogicalGraph && function.isVector(phi.result());
}

void replaceIn(BlockList& list, BlockId old, BlockId replacement) { list[list.indexOf(old)] = replacement; }

/// Drops the predecessors of one graph for which `isDropped` holds, with their Phi sources.
template <class Predicate>
void dropPredecessors(Function& function, Block& block, Graph graph, Predicate isDropped) {
  const bool logical = graph == Graph::Logical;
  BlockList& preds = logical ? block.logicalPreds : block.preds;
  BlockList kept;
  for (const BlockId pred : preds)
    if (!isDropped(pred)) kept.push_back(pred);
  if (kept.size() == preds.size()) return;
  for (Inst* const phi : phisOf(block)) {
    if (followsLogicalGraph(function, *phi) != logical) continue;
    unsigned count = 0;
    for (unsigned at = 0; at < preds.size(); ++at)
      if (!isDropped(preds[at])) phi->source(count++) = phi->source(at);
    phi->sourceCount = count;
  }
  preds = std::move(kept);
}

BlockId commonLoop(const Function& function, BlockId first, BlockId second) {
  BlockId a = function[first].loop, b = function[second].loop;
  while (a != b && a != BlockId::None && b != BlockId::None) {
    BlockId& deeper = function[a].loopDepth >= function[b].loopDepth ? a : b;
    deeper = function[deeper].parentLoop;
  }
  return a == b ? a : BlockId::None;
}

void joinLoop(Function& function, BlockId block, BlockId header) {
  function[block].loop = header;
  function[block].loopDepth = header == BlockId::None ? 0 : function[header].loopDepth;
}
}  // namespace

std::span<Inst* const> phisOf(const Block& block) {
  size_t count = 0;
  while (count < block.insts.size() && block.insts[count]->is(Pseudo::Phi)) ++count;
  return {block.insts.data(), count};
}

const BlockList& phiPredecessors(const Function& function, const Block& block, const Inst& phi) {
  return followsLogicalGraph(function, phi) ? block.logicalPreds : block.preds;
}

void addEdge(Function& function, BlockId from, BlockId to) {
  function[from].succs.push_back(to);
  function[to].preds.push_back(from);
}

void addLogicalEdge(Function& function, BlockId from, BlockId to) {
  function[from].logicalSuccs.push_back(to);
  function[to].logicalPreds.push_back(from);
}

void removeEdge(Function& function, BlockId from, BlockId to) {
  function[from].succs.eraseAt(function[from].succs.indexOf(to));
  dropPredecessors(function, function[to], Graph::Linear, [from](BlockId pred) { return pred == from; });
}

void removeLogicalEdge(Function& function, BlockId from, BlockId to) {
  function[from].logicalSuccs.eraseAt(function[from].logicalSuccs.indexOf(to));
  dropPredecessors(function, function[to], Graph::Logical, [from](BlockId pred) { return pred == from; });
}

void dropStalePredecessors(Function& function) {
  for (uint32_t at = 0; at < function.blockCount(); ++at)
    dropPredecessors(function, function.blocks[at], Graph::Linear,
                     [&](BlockId pred) { return !function[pred].succs.contains(BlockId(at)); });
}

void retargetBranches(Block& block, BlockId oldTarget, BlockId newTarget, Graphs graphs) {
  for (Inst* const inst : block.insts) {
    if (inst->is(Pseudo::LaneBranch) && graphs == Graphs::LinearOnly) continue;
    for (Operand& source : inst->sources())
      if (source.isBlock() && source.block() == oldTarget) source.bits = index(newTarget);
  }
}

BlockId splitEdge(Function& function, BlockId from, BlockId to, Graphs graphs) {
  const BlockId middle = function.addBlock();
  replaceIn(function[from].succs, to, middle);
  replaceIn(function[to].preds, from, middle);
  function[middle].preds = {from};
  function[middle].succs = {to};
  if (graphs == Graphs::Both) {
    replaceIn(function[from].logicalSuccs, to, middle);
    replaceIn(function[to].logicalPreds, from, middle);
    function[middle].logicalPreds = {from};
    function[middle].logicalSuccs = {to};
  }
  if (function.isSelected) retargetBranches(function[from], to, middle, graphs);
  joinLoop(function, middle, commonLoop(function, from, to));
  if (function[to].loopEnd == from) function[to].loopEnd = middle;
  return middle;
}

BlockId splitBlock(Function& function, BlockId block, size_t position) {
  const BlockId rest = function.addBlock();
  Block& head = function[block];
  Block& tail = function[rest];
  tail.insts.assign(head.insts.begin() + static_cast<ptrdiff_t>(position), head.insts.end());
  head.insts.resize(position);
  tail.succs = std::move(head.succs);
  tail.logicalSuccs = std::move(head.logicalSuccs);
  for (const BlockId succ : tail.succs) replaceIn(function[succ].preds, block, rest);
  for (const BlockId succ : tail.logicalSuccs) replaceIn(function[succ].logicalPreds, block, rest);
  joinLoop(function, rest, head.loop);
  if (head.loop != BlockId::None && function[head.loop].loopEnd == block) function[head.loop].loopEnd = rest;
  return rest;
}

void reorderBlocks(Function& function, std::span<const BlockId> order) {
  std::vector<BlockId> renamed(function.blockCount(), BlockId::None);
  bool changes = order.size() != function.blockCount();
  for (uint32_t position = 0; position < order.size(); ++position) {
    renamed[index(order[position])] = BlockId(position);
    changes |= index(order[position]) != position;
  }
  if (!changes) return;
  const auto isDeleted = [&](BlockId id) { return renamed[index(id)] == BlockId::None; };
  const auto renameAll = [&](BlockList& list) {
    unsigned count = 0;
    for (const BlockId id : list)
      if (!isDeleted(id)) list[count++] = renamed[index(id)];
    list.resize(count);
  };

  std::vector<Block> blocks;
  blocks.reserve(order.size());
  for (const BlockId id : order) {
    Block& block = blocks.emplace_back(std::move(function[id]));
    if (order.size() != renamed.size())
      for (const Graph graph : {Graph::Linear, Graph::Logical}) dropPredecessors(function, block, graph, isDeleted);
    for (BlockList* list : {&block.preds, &block.succs, &block.logicalPreds, &block.logicalSuccs}) renameAll(*list);
    for (BlockId* link : {&block.loop, &block.parentLoop, &block.loopEnd})
      if (*link != BlockId::None) *link = renamed[index(*link)];
    if (!function.isSelected) continue;
    for (Inst* const inst : block.insts)
      for (Operand& source : inst->sources())
        if (source.isBlock()) source.bits = index(renamed[source.id()]);
  }
  function.blocks = std::move(blocks);
}
}  // namespace swell
