#include "opt/simplify_flow.h"

#include <algorithm>

#include "ir/edit_blocks.h"
#include "ir/generic_builder.h"
#include "opt/flow/sort_blocks.h"
#include "target/target.h"

namespace swell {
namespace {
/// A divergent branch takes about this many instructions, and a uniform one longer than that.
constexpr unsigned kMostFlattenedCost = 5;
/// Of the instructions that compute the second of two conditions.
constexpr unsigned kMostConditionCost = 3;
constexpr unsigned kMostPredecessors = 64, kMostJoinedEdges = 8;
constexpr unsigned kForbidden = 1000;

/// Before the optimiser, a front end has made a branch of every choice.
enum class Input : uint8_t { Optimised, AsWritten };

unsigned costOfSpeculating(const Inst& inst) {
  const GenericFamily family = familyOf(inst);
  const bool expands = family == GenericFamily::IntegerDivision || family == GenericFamily::FloatDivision ||
                       family == GenericFamily::Elementary;
  return isSafeToSpeculate(inst) && !expands ? std::max<unsigned>(inst.result().dwords, 1) : kForbidden;
}

class FlowSimplifier {
 public:
  FlowSimplifier(Function& function, Input input) : function_(function), input_(input), builder_(function) {}

  /// Returns whether a branch became a select or part of another's condition.
  bool run(const Target& target) {
    // The R600 family predicates short arms instead.
    const bool flattens = !target.isR600() || input_ == Input::AsWritten;
    for (uint32_t at = 0; at < function_.blockCount(); ++at) foldConstantBranch(BlockId(at));
    if (input_ == Input::AsWritten) joinStraightBlocks(Joins::Stay);
    if (changed_) dropUnreachable();
    bool hasFlattened = false;
    // Backwards, so that an inner `if` has gone before the one around it is looked at.
    for (uint32_t at = function_.blockCount(); flattens && at-- > 0;) {
      const auto block = BlockId(at);
      if (function_[block].succs.size() != 2) continue;
      if (input_ == Input::AsWritten) hasFlattened |= joinConditions(block, 0) || joinConditions(block, 1);
      if (!flatten(block)) continue;
      hasFlattened = true;
      absorbSuccessor(block, kMostFlattenedCost * 4);
    }
    joinStraightBlocks(input_ == Input::AsWritten ? Joins::MayGo : Joins::Stay);
    if (changed_) dropUnreachable();
    if (forwarded_) resolveAllSources(function_);
    function_.hasOrderedLoops = false;
    return hasFlattened;
  }

 private:
  /// An empty block where edges meet may still be the end of a diamond.
  enum class Joins : uint8_t { Stay, MayGo };

  void joinStraightBlocks(Joins joins) {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      while (absorbSuccessor(BlockId(at), SIZE_MAX)) continue;
      const Block& block = function_.blocks[at];
      if (block.insts.size() != 1 || block.succs.size() != 1) continue;
      if (block.preds.size() == 1) {
        bypassEmptyBlock(BlockId(at));
      } else if (block.preds.size() > 1 && joins == Joins::MayGo) {
        bypassEmptyJoin(BlockId(at));
      }
    }
  }

  void dropUnreachable() {
    sortBlocks(function_);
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
    for (size_t at = 0; at + 1 < block.insts.size() && cost <= kMostFlattenedCost; ++at)
      cost += costOfSpeculating(*block.insts[at]);
    return cost;
  }

  /// Of the selects that would stand for two edges into `join`.
  unsigned costOfChoosing(BlockId join, unsigned oneEdge, unsigned otherEdge) const {
    unsigned cost = 0;
    for (const Inst* const phi : phisOf(function_[join])) {
      if (phi->source(oneEdge) == phi->source(otherEdge)) continue;
      cost += phi->result().dwords <= 2 ? std::max<unsigned>(phi->result().dwords, 1) : kForbidden;
    }
    return cost;
  }

  /// `if (a) if (b) x;`  ->  `if (a && b) x;`, where b is cheap. `side` leads to the block that tests b.
  bool joinConditions(BlockId head, unsigned side) {
    const BlockId second = function_[head].succs[side], common = function_[head].succs[1 - side];
    Block& test = function_[second];
    BlockList& commonPreds = function_[common].preds;
    if (second <= head || test.preds.size() != 1 || test.succs.size() != 2 || !test.succs.contains(common) ||
        commonPreds.size() > kMostPredecessors)
      return false;
    const unsigned fromHead = commonPreds.indexOf(head), fromTest = commonPreds.indexOf(second);
    if (costOfArm(second) + costOfChoosing(common, fromHead, fromTest) > kMostConditionCost) return false;

    std::vector<Inst*>& insts = function_[head].insts;
    Inst* const branch = insts.back();
    insts.pop_back();
    insts.insert(insts.end(), test.insts.begin(), test.insts.end() - 1);
    builder_.output = &insts;
    builder_.location = test.insts.back()->location;
    const unsigned onward = test.succs[0] == common;
    const Operand first = side ? builder_.bitNot(branch->source(0)) : branch->source(0);
    const Operand condition = test.insts.back()->source(0);
    for (Inst* const phi : phisOf(function_[common]))
      phi->source(fromHead) = builder_.select(first, phi->source(fromTest), phi->source(fromHead));
    const BlockId next = test.succs[onward];
    if (side && onward) {
      branch->source(0) = builder_.bitOr(branch->source(0), condition);
      function_[head].succs = {common, next};
    } else {
      branch->source(0) = builder_.bitAnd(first, onward ? builder_.bitNot(condition) : condition);
      function_[head].succs = {next, common};
    }
    insts.push_back(branch);
    removeEdge(function_, second, common);
    function_[next].preds[function_[next].preds.indexOf(second)] = head;
    test = {};
    return changed_ = true;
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
    const BlockId join = to[0];
    if (join != to[1] || cost > kMostFlattenedCost || function_[join].preds.size() > kMostPredecessors) return false;
    const unsigned places[2] = {function_[join].preds.indexOf(from[0]), function_[join].preds.indexOf(from[1])};
    // A branch would need a move for most of the selects.
    cost += costOfChoosing(join, places[0], places[1]) / (input_ == Input::AsWritten ? 2 : 1);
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

  /// Front ends close each statement with a block of its own, and each would cost a change of mask.
  void bypassEmptyJoin(BlockId id) {
    const BlockId succId = function_[id].succs[0];
    const BlockList& preds = function_[id].preds;
    Block& succ = function_[succId];
    if (preds.size() + succ.preds.size() > kMostJoinedEdges) return;
    if (std::ranges::any_of(succ.preds, [&](BlockId pred) { return pred >= succId || preds.contains(pred); })) return;
    if (std::ranges::any_of(preds, [&](BlockId pred) { return pred >= id; })) return;
    const unsigned edge = succ.preds.indexOf(id);
    for (Inst*& phi : std::span(succ.insts).first(phisOf(succ).size())) {
      OperandList sources;
      sources.append(phi->sources().data(), phi->sources().data() + phi->sourceCount);
      sources.resize(sources.size() + preds.size() - 1, phi->source(edge));
      phi = function_.createLike(*phi, phi->results(), sources);
    }
    succ.preds[edge] = preds[0];
    succ.preds.append(preds.begin() + 1, preds.end());
    for (const BlockId pred : preds) function_[pred].succs[function_[pred].succs.indexOf(id)] = succId;
    function_[id] = {};
    changed_ = true;
  }

  /// A loop's preheader stays, since `orderBlocks` would only make it again.
  void bypassEmptyBlock(BlockId id) {
    Block& block = function_[id];
    const BlockId pred = block.preds[0], succ = block.succs[0];
    if (function_[pred].succs.contains(succ) || function_[succ].loop == succ) return;
    function_[pred].succs[function_[pred].succs.indexOf(id)] = succ;
    function_[succ].preds[function_[succ].preds.indexOf(id)] = pred;
    block = {};
    changed_ = true;
  }

  Function& function_;
  const Input input_;
  GenericBuilder builder_;
  bool changed_ = false;
  bool forwarded_ = false;
};
}  // namespace

void simplifyFlow(Function& function, const Target& target) {
  if (function.blockCount() > 1) FlowSimplifier(function, Input::Optimised).run(target);
}

bool simplifyBranches(Function& function, const Target& target) {
  return function.blockCount() > 1 && FlowSimplifier(function, Input::AsWritten).run(target);
}
}  // namespace swell
