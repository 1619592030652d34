// Brings any flow graph into the shape that a wave can walk from top to bottom:
//
//   1. All ways out lead to one Return, and a loop without an exit gets one that is never taken.
//   2. A cycle with several entries gets one header, which dispatches (make_reducible.cpp).
//   3. Each loop gets one preheader and one latch, and its exits get blocks that nothing outside it leads to.
//   4. The blocks go in a preorder of the dominator tree, with what leaves a loop put behind the whole loop.
//
// After that a loop is a run of blocks, and every edge but a latch's goes forwards. Steps 2 and 3 add blocks, so the
// loops are found afresh after each: innermost first, by walking back from the latches and folding each loop that is
// found into its header.
#include "lower/flow/order_blocks.h"

#include <algorithm>
#include <utility>

#include "analysis/dominators.h"
#include "analysis/natural_loops.h"
#include "ir/edit_blocks.h"
#include "ir/generic_traits.h"
#include "lower/flow/make_reducible.h"
#include "lower/flow/reroute.h"

namespace swell {
namespace {
/// A branch to a block that only says "unreachable" always goes the other way.
void foldBranchesToNowhere(Function& function, BlockId nowhere) {
  const BlockList preds = std::move(function[nowhere].preds);
  for (const BlockId pred : preds) {
    Block& block = function[pred];
    if (block.succs.size() == 2) {
      block.succs.eraseAt(block.succs.indexOf(nowhere));
      block.insts.back() = function.create(Generic::Jump, {}, {});
    } else {
      function[nowhere].preds.push_back(pred);
    }
  }
}

/// Gives each loop that never ends an exit that is never taken, so that no block lies beside all paths to the Return.
void openEndlessLoops(Function& function, std::vector<BlockId>& exits) {
  std::vector<bool> ends(function.blockCount());
  uint32_t endingCount = 0;
  const auto markWaysTo = [&](std::vector<BlockId> pending) {
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (index(block) >= ends.size() || ends[index(block)]) continue;
      ends[index(block)] = true;
      ++endingCount;
      pending.insert(pending.end(), function[block].preds.begin(), function[block].preds.end());
    }
  };
  markWaysTo(exits);
  if (endingCount == ends.size()) return;
  const Dominators dominators(function);
  const std::span<const BlockId> order = dominators.reversePostorder();
  for (auto block = order.rbegin(); block != order.rend(); ++block) {
    if (ends[index(*block)]) continue;
    markWaysTo({*block});
    const BlockId fork = splitEdge(function, *block, function[*block].succs[0]), exit = function.addBlock();
    function[fork].insts.push_back(function.create(Generic::Branch, {}, {Operand::boolean(true)}));
    function[exit].insts.push_back(function.create(Generic::Unreachable, {}, {}));
    addEdge(function, fork, exit);
    exits.push_back(exit);
  }
}

/// Lanes cannot leave the wave one by one, so all ways out lead to one Return.
void unifyExits(Function& function) {
  std::vector<BlockId> exits;
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    if (block.insts.size() == 1 && block.insts[0]->is(Generic::Unreachable))
      foldBranchesToNowhere(function, BlockId(at));
    if (block.succs.empty() && (at == 0 || !block.preds.empty())) exits.push_back(BlockId(at));
  }
  if (!exits.empty() && function.blockCount() > 1) openEndlessLoops(function, exits);
  const auto returns = [&](BlockId block) { return function[block].insts.back()->is(Generic::Return); };
  if (exits.empty() || (exits.size() == 1 && returns(exits[0]))) return;

  const BlockId exit = addJumpBlock(function, BlockId::None);
  const std::vector<Parameter>& pieces = function.signature.results;
  std::vector<Operand> results, sources;
  for (unsigned at = 0; at < pieces.size(); ++at) {
    sources.clear();
    for (const BlockId block : exits)
      sources.push_back(returns(block) ? function[block].insts.back()->source(at) : Operand::undef(pieces[at].dwords));
    results.push_back(addPhi(function, exit, sources[0].dwords, sources));
  }
  function[exit].insts.back() = function.create(Generic::Return, {}, results);
  for (const BlockId block : exits) {
    function[block].insts.back() = function.create(Generic::Jump, {}, {});
    addEdge(function, block, exit);
  }
}

/// The outermost loop that holds `from` but not `to`, or None.
BlockId outermostLoopLeft(const Function& function, BlockId from, BlockId to) {
  const Block& target = function[to];
  const uint32_t depthAround = target.loopDepth - (target.loop == to && from < to);
  BlockId left = BlockId::None;
  for (BlockId loop = function[from].loop; loop != BlockId::None && function[loop].loopDepth > depthAround;
       loop = function[loop].parentLoop)
    left = loop;
  return left;
}

/// Adds the preheader and the single latch that a loop lacks.
void closeLoop(Function& function, BlockId header) {
  BlockList entering, returning;
  for (const BlockId pred : function[header].preds) (pred < header ? entering : returning).push_back(pred);
  if (entering.size() > 1 || function[entering[0]].succs.size() > 1) mergePredecessors(function, header, entering);
  if (returning.size() > 1 || function[returning[0]].loop != header) mergePredecessors(function, header, returning);
}

/// Gives the exits of each loop that lead to `block` a block of their own, if others lead there too.
void separateExits(Function& function, BlockId block) {
  struct Exit {
    BlockId loop, from;
  };
  SmallVector<Exit, 4> exits;
  for (const BlockId pred : function[block].preds)
    if (const BlockId loop = outermostLoopLeft(function, pred, block); loop != BlockId::None)
      exits.push_back({loop, pred});
  std::sort(exits.begin(), exits.end(),
            [](const Exit& a, const Exit& b) { return a.loop < b.loop || (a.loop == b.loop && a.from < b.from); });
  BlockList group;
  for (unsigned at = 0; at < exits.size(); ++at) {
    group.push_back(exits[at].from);
    if (at + 1 < exits.size() && exits[at + 1].loop == exits[at].loop) continue;
    if (group.size() < function[block].preds.size()) mergePredecessors(function, block, group);
    group.clear();
  }
}

/// Each block that lanes leave a loop for needs a mask all through the loop, which is quadratic. So where there are
/// many, those that only lead on to a common block become part of the loop, by an edge to its header that is never
/// taken. Returns whether it added any.
bool drawExitsIntoLoops(Function& function) {
  constexpr uint32_t kMostExits = 16;
  std::vector<std::pair<BlockId, BlockId>> exits;
  std::vector<uint32_t> counts(function.blockCount());
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    const Block& block = function.blocks[at];
    if (block.preds.size() != 1 || block.succs.size() != 1 || function[block.succs[0]].preds.size() < 2) continue;
    const BlockId loop = function[block.preds[0]].loop;
    if (loop == BlockId::None || block.loopDepth >= function[loop].loopDepth) continue;
    // Lanes that leave in different iterations would no longer meet there.
    if (std::ranges::any_of(block.insts, [](const Inst* inst) { return isConvergent(*inst); })) continue;
    exits.emplace_back(BlockId(at), loop);
    ++counts[index(loop)];
  }
  std::erase_if(exits, [&](const auto& exit) { return counts[index(exit.second)] <= kMostExits; });
  std::ranges::sort(exits, {}, [](const auto& exit) { return std::pair(exit.second, exit.first); });
  for (const auto& [exit, header] : exits) {
    function[exit].insts.back() = function.create(Generic::Branch, {}, {Operand::boolean(true)});
    addEdge(function, exit, header);
    if (--counts[index(header)]) continue;
    Block& head = function[header];
    for (Inst*& phi : std::span(head.insts).first(phisOf(head).size())) {
      std::vector<Operand> sources(phi->sources().begin(), phi->sources().end());
      sources.resize(head.preds.size(), Operand::undef(phi->result().dwords));
      phi = function.createLike(*phi, phi->results(), sources);
    }
  }
  return !exits.empty();
}

bool isReducible(const Function& function, const Dominators& dominators) {
  std::vector<bool> isSeen(function.blockCount());
  for (const BlockId block : dominators.reversePostorder()) {
    isSeen[index(block)] = true;
    for (const BlockId succ : function[block].succs)
      if (isSeen[index(succ)] && !dominators.dominates(succ, block)) return false;
  }
  return true;
}

void sortAndFindLoops(Function& function) {
  reorderBlocks(function, Dominators(function).reversePostorder());
  findLoops(function);
}

/// A preorder of the dominator tree, in which a block that leaves loops hangs from the outermost one's header.
std::vector<BlockId> compactOrder(const Function& function) {
  const Dominators dominators(function);
  struct Links {
    BlockId firstInside = BlockId::None, firstAfter = BlockId::None, sibling = BlockId::None;
  };
  std::vector<Links> links(function.blockCount());
  BlockId exit = BlockId::None;
  for (uint32_t at = function.blockCount(); at-- > 1;) {
    const auto block = BlockId(at);
    if (function[block].succs.empty()) {
      exit = block;
      continue;
    }
    const BlockId parent = dominators.parent(block), left = outermostLoopLeft(function, parent, block);
    BlockId& first = left == BlockId::None ? links[index(parent)].firstInside : links[index(left)].firstAfter;
    links[at].sibling = std::exchange(first, block);
  }
  std::vector<BlockId> order, pending{BlockId(0)};
  order.reserve(function.blockCount());
  while (!pending.empty()) {
    const Links& next = links[index(order.emplace_back(pending.back()))];
    pending.pop_back();
    for (const BlockId block : {next.sibling, next.firstAfter, next.firstInside})
      if (block != BlockId::None) pending.push_back(block);
  }
  if (exit != BlockId::None) order.push_back(exit);
  return order;
}

void putLatchesLast(Function& function) {
  for (uint32_t at = 0; at < function.blockCount(); ++at) {
    Block& header = function.blocks[at];
    if (header.loop != BlockId(at)) continue;
    if (header.preds[0] >= BlockId(at)) {
      std::swap(header.preds[0], header.preds[1]);
      for (Inst* const phi : phisOf(header)) std::swap(phi->source(0), phi->source(1));
    }
    header.loopEnd = header.preds[1];
  }
}
}  // namespace

void orderBlocks(Function& function, const Target& /*target*/) {
  function.hasOrderedLoops = true;
  unifyExits(function);
  if (function.blockCount() == 1) return;
  const Dominators dominators(function);
  const bool wasReducible = isReducible(function, dominators);
  reorderBlocks(function, dominators.reversePostorder());
  if (wasReducible) {
    findLoops(function);
  } else {
    makeReducible(function);
    sortAndFindLoops(function);
  }
  if (drawExitsIntoLoops(function)) sortAndFindLoops(function);
  const auto extendEach = [&](auto extend) {
    const uint32_t count = function.blockCount();
    for (uint32_t at = 0; at < count; ++at) extend(BlockId(at));
    if (function.blockCount() != count) sortAndFindLoops(function);
  };
  extendEach([&](BlockId block) {
    if (function[block].loop == block) closeLoop(function, block);
  });
  extendEach([&](BlockId block) {
    if (function[block].preds.size() > 1) separateExits(function, block);
  });
  reorderBlocks(function, compactOrder(function));
  putLatchesLast(function);
}
}  // namespace swell
