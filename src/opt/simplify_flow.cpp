#include "opt/simplify_flow.h"

#include "analysis/dominators.h"
#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "target/target.h"

namespace swell {
namespace {
/// A divergent branch takes about this many instructions, and a uniform one longer than that.
constexpr unsigned kMostFlattenedCost = 5;

class FlowSimplifier {
 public:
  explicit FlowSimplifier(Function& function) : function_(function), builder_(function) {}

  void run(bool flattens) {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) foldConstantBranch(BlockId(at));
    if (changed_) dropUnreachable();
    // Backwards, so that an inner `if` has gone before the one around it is looked at.
    for (uint32_t at = function_.blockCount(); flattens && at-- > 0;) {
      const auto block = BlockId(at);
      if (function_[block].succs.size() == 2 && flatten(block)) absorbSuccessor(block, kMostFlattenedCost * 4);
    }
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      while (absorbSuccessor(BlockId(at), SIZE_MAX)) continue;
      bypassIfEmpty(BlockId(at));
    }
    if (changed_) dropUnreachable();
    if (forwarded_) resolveAllSources(function_);
  }

 private:
  void dropUnreachable() {
    reorderBlocks(function_, Dominators(function_).reversePostorder());
    changed_ = false;
  }

  void endInJump(BlockId block) {
    function_[block].insts.back() = function_.create(Generic::Jump, {}, {});
    changed_ = true;
  }

  void foldConstantBranch(BlockId block) {
    const Inst& last = *function_[block].insts.back();
    if (!last.is(Generic::Branch) || last.source(0).isValue()) return;
    removeEdge(function_, block, function_[block].succs[last.source(0).bits ? 1 : 0]);
    endInJump(block);
  }

  /// What it costs to run `arm` always, or more than the limit if that may not be done.
  unsigned costOfArm(BlockId arm) const {
    const Block& block = function_[arm];
    unsigned cost = 0;
    for (size_t at = 0; at + 1 < block.insts.size() && cost <= kMostFlattenedCost; ++at) {
      const Inst& inst = *block.insts[at];
      cost += isSafeToSpeculate(inst) ? std::max<unsigned>(inst.result().dwords, 1) : kMostFlattenedCost + 1;
    }
    return cost;
  }

  bool flatten(BlockId head) {
    const auto isArm = [&](BlockId block) {
      return function_[block].preds.size() == 1 && function_[block].succs.size() == 1;
    };
    const BlockList succs = function_[head].succs;
    BlockId from[2], to[2];
    unsigned cost = 0;
    for (const unsigned side : {0U, 1U}) {
      const bool passesArm = isArm(succs[side]) && succs[side] > head;
      from[side] = passesArm ? succs[side] : head;
      to[side] = passesArm ? function_[succs[side]].succs[0] : succs[side];
      if (passesArm) cost += costOfArm(succs[side]);
    }
    constexpr unsigned kMostPredecessors = 64;
    const BlockId join = to[0];
    if (join != to[1] || cost > kMostFlattenedCost || function_[join].preds.size() > kMostPredecessors) return false;
    const unsigned places[2] = {function_[join].preds.indexOf(from[0]), function_[join].preds.indexOf(from[1])};
    for (const Inst* const phi : phisOf(function_[join])) {
      if (phi->source(places[0]) == phi->source(places[1])) continue;
      cost += phi->result().dwords <= 2 ? std::max<unsigned>(phi->result().dwords, 1) : kMostFlattenedCost + 1;
    }
    if (cost > kMostFlattenedCost) return false;

    std::vector<Inst*>& insts = function_[head].insts;
    Inst* const branch = insts.back();
    insts.pop_back();
    for (const BlockId arm : from)
      if (arm != head) insts.insert(insts.end(), function_[arm].insts.begin(), function_[arm].insts.end() - 1);
    builder_.output = &insts;
    builder_.location = branch->location;
    for (Inst* const phi : phisOf(function_[join]))
      phi->source(places[0]) = builder_.select(branch->source(0), phi->source(places[0]), phi->source(places[1]));
    insts.push_back(branch);
    removeEdge(function_, from[1], join);
    function_[join].preds[function_[join].preds.indexOf(from[0])] = head;
    for (const BlockId arm : from)
      if (arm != head) function_[arm] = {};
    function_[head].succs = {join};
    endInJump(head);
    return true;
  }

  bool absorbSuccessor(BlockId id, size_t mostInstructions) {
    Block& block = function_[id];
    if (block.succs.size() != 1 || block.succs[0] == id) return false;
    const BlockId nextId = block.succs[0];
    Block& next = function_[nextId];
    if (next.preds.size() != 1 || next.insts.size() > mostInstructions) return false;
    const auto phis = phisOf(next);
    for (const Inst* const phi : phis) forward(function_, phi->result(), phi->source(0));
    forwarded_ |= !phis.empty();
    block.insts.pop_back();
    block.insts.insert(block.insts.end(), next.insts.begin() + static_cast<ptrdiff_t>(phis.size()), next.insts.end());
    block.succs = std::move(next.succs);
    for (const BlockId succ : block.succs) function_[succ].preds[function_[succ].preds.indexOf(nextId)] = id;
    next = {};
    changed_ = true;
    return true;
  }

  /// A loop's preheader stays, since `orderBlocks` would only make it again.
  void bypassIfEmpty(BlockId id) {
    Block& block = function_[id];
    if (block.insts.size() != 1 || block.succs.size() != 1 || block.preds.size() != 1) return;
    const BlockId pred = block.preds[0], succ = block.succs[0];
    if (function_[pred].succs.contains(succ) || function_[succ].loop == succ) return;
    function_[pred].succs[function_[pred].succs.indexOf(id)] = succ;
    function_[succ].preds[function_[succ].preds.indexOf(id)] = pred;
    block = {};
    changed_ = true;
  }

  Function& function_;
  GenericBuilder builder_;
  bool changed_ = false;
  bool forwarded_ = false;
};
}  // namespace

void simplifyFlow(Function& function, const Target& target) {
  if (function.blockCount() == 1) return;
  // The R600 family predicates short arms instead.
  FlowSimplifier(function).run(!target.isR600());
  function.hasOrderedLoops = false;
}
}  // namespace swell
