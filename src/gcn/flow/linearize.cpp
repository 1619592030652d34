// The wave runs the blocks in their order. LaneFlow says which edges park their lanes and which blocks gather them, and
// planGathering chooses for each such block the cheapest way to know its lanes. This file carries the plans out:
//
//   1. Add a block in front of each gatherer that may turn out empty, so that the wave can skip it.
//   2. Link the linear graph. A block that parks lanes leads to its nearer successor and to the next gatherer.
//   3. Make each gatherer's mask: a saved exec, the result of an SI_IF or SI_ELSE, or the union of the lanes of its
//      parked edges, which is built in SSA form along the linear graph.
//   4. Write the code that widens exec at the top of a gatherer, and narrows it at the end of a block that parks.
//
//   a: LaneBranch %c, b, d         a: %m = SI_IF %c, d'
//   b: ...; jump e                 b: ...
//   d: ...; jump e        ->       d': %n = SI_ELSE %m, e
//   e: ...                         d: ...
//                                  e: SI_END_CF %n; ...
//
// New code waits in each block's Additions until the end, because a mask may need code in blocks that are done.
#include "gcn/flow/linearize.h"

#include "gcn/flow/gather_plan.h"
#include "ir/edit_blocks.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
using InstList = SmallVector<Inst*, 4>;

struct MaskOp {
  Op wave32, wave64;
};
constexpr MaskOp kMove{Op::SMovB32, Op::SMovB64}, kAnd{Op::SAndB32, Op::SAndB64}, kOr{Op::SOrB32, Op::SOrB64},
    kAndNot{Op::SAndn2B32, Op::SAndn2B64}, kNot{Op::SNotB32, Op::SNotB64};

/// What is added to a block, in the order in which it comes there.
struct Additions {
  InstList phis, opening, afterOpening, afterBody, closing;
  Inst* laneBranch = nullptr;
  BlockId entry = BlockId::None;  ///< where the wave enters it: the block itself, or one before it that gathers
  uint32_t position = 0;
  Operand mask;          ///< the lanes parked for it
  Operand edgeLanes[2];  ///< of its near and far edge, once computed
};

/// Lanes that a block adds to a mask.
struct Contribution {
  BlockId block;
  Operand lanes;
};

class Linearizer {
 public:
  Linearizer(Function& function, const Target& target)
      : function_(function),
        target_(target),
        dominators_(function),
        flow_(function, dominators_),
        oldCount_(function.blockCount()),
        added_(oldCount_) {}

  void run() {
    for (uint32_t at = 0; at < oldCount_; ++at) {
      std::vector<Inst*>& insts = function_.blocks[at].insts;
      if (!insts.back()->is(Pseudo::LaneBranch)) continue;
      added_[at].laneBranch = insts.back();
      insts.pop_back();
      flow_.partLanesAt(BlockId(at));
    }
    plans_ = planGathering(function_, dominators_, flow_);
    addBlocks();
    addLinearEdges();
    values_.resize(function_.blockCount());
    for (uint32_t at = 0; at < oldCount_; ++at)
      if (plans_[at].how != Gathering::None) makeMasks(BlockId(at));
    for (uint32_t at = 0; at < oldCount_; ++at) {
      if (plans_[at].how != Gathering::None) gather(BlockId(at));
      if (added_[at].laneBranch || flow_.parksNear(BlockId(at))) part(BlockId(at));
    }
    for (const BlockId block : order_) assemble(block);
    reorderBlocks(function_, order_);
  }

 private:
  Additions& addedTo(BlockId block) { return added_[index(block)]; }
  const GatherPlan& planOf(BlockId block) const { return plans_[index(block)]; }
  BlockId entryOf(BlockId block) { return addedTo(block).entry; }
  Operand exec() const { return Operand::ofReg(Reg::Exec, target_.maskDwords()); }
  Operand allLanes() const { return Operand::constant(~uint64_t{0}, target_.maskDwords()); }
  Operand noLanes() const { return Operand::constant(0, target_.maskDwords()); }
  Operand newMask() { return function_.addValue(target_.maskDwords()); }
  Op opOf(MaskOp op) const { return target_.waveSize == 32 ? op.wave32 : op.wave64; }
  static Operand deadScc() { return Operand::ofReg(Reg::Scc).withFlags(OperandFlag::Implicit | OperandFlag::Dead); }

  Inst* maskOp(MaskOp op, Operand result, Operand a, Operand b) {
    return function_.create(opOf(op), {result, deadScc()}, {a, b});
  }
  Inst* move(Operand result, Operand source) { return function_.create(opOf(kMove), {result}, {source}); }
  Inst* branch(Op op, BlockId target) { return function_.create(op, {}, {Operand::ofBlock(target)}); }
  Operand compute(BlockId block, MaskOp op, Operand a, Operand b) {
    const Operand result = newMask();
    addedTo(block).afterBody.push_back(maskOp(op, result, a, b));
    return result;
  }
  static void addSetup(InstList& run, Inst* inst) {
    inst->flags |= InstFlag::ExecSetup;
    run.push_back(inst);
  }

  bool hasBooleanPhi(BlockId block) const {
    const auto phis = phisOf(function_[block]);
    return std::any_of(phis.begin(), phis.end(), [&](const Inst* phi) { return !function_.isVector(phi->result()); });
  }

  void place(BlockId block) {
    added_.resize(function_.blockCount());
    addedTo(block).position = static_cast<uint32_t>(order_.size());
    addedTo(block).entry = block;
    order_.push_back(block);
  }

  void addBlocks() {
    for (uint32_t at = 0; at < oldCount_; ++at) {
      const auto block = BlockId(at);
      // A uniform branch must name its logical successors themselves. And the code that adds to a boolean's mask
      // would clobber SCC before it, and run on its other edge too.
      const bool needsEdgeBlocks =
          flow_.gathers(block) && (planOf(block).skipsTo != BlockId::None || hasBooleanPhi(block));
      for (unsigned from = 0; needsEdgeBlocks && from < function_[block].preds.size(); ++from) {
        const BlockId pred = function_[block].preds[from];
        if (function_[pred].succs.size() == 1 || addedTo(pred).laneBranch) continue;
        const BlockId edge = splitEdge(function_, pred, block, Graphs::Both);
        function_[edge].insts.push_back(branch(Op::SBranch, block));
        place(edge);
      }
      BlockId entry = block;
      if (planOf(block).skipsTo != BlockId::None) {
        entry = function_.addBlock();
        function_[entry].loop = function_[block].loop;
        function_[entry].loopDepth = function_[block].loopDepth;
        place(entry);
      }
      place(block);
      addedTo(block).entry = entry;
    }
  }

  /// Blocks that do not gather keep their predecessors, in their order, and so their scalar Phis stay right.
  void addLinearEdges() {
    for (uint32_t at = 0; at < oldCount_; ++at)
      if (flow_.gathers(BlockId(at))) function_.blocks[at].preds.clear();
    for (Block& block : function_.blocks) block.succs.clear();
    const auto link = [&](BlockId from, BlockId to) {
      const BlockId entry = entryOf(to);
      if (function_[from].succs.contains(entry)) return;
      function_[from].succs.push_back(entry);
      if (index(to) < oldCount_ && flow_.gathers(to)) function_[entry].preds.push_back(from);
    };
    for (const BlockId block : order_) {
      const bool isOld = index(block) < oldCount_;
      if (isOld && entryOf(block) != block) {
        addEdge(function_, entryOf(block), block);
        link(entryOf(block), planOf(block).skipsTo);
      }
      if (isOld && (flow_.partsLanes(block) || flow_.parksNear(block))) {
        if (!flow_.parksNear(block)) link(block, flow_.nearSuccessor(block));
        link(block, planOf(block).nextGatherer);
        continue;
      }
      for (const BlockId succ : function_[block].logicalSuccs) {
        link(block, succ);
        if (entryOf(succ) != succ) retargetBranches(function_[block], succ, entryOf(succ), Graphs::LinearOnly);
      }
    }
  }

  /// The mask that a LaneBranch tests, without the negation that selection may have put on it.
  struct Condition {
    Operand mask;
    bool isNegated;
  };
  Condition conditionOf(BlockId block) {
    const Operand mask = addedTo(block).laneBranch->source(0);
    const Inst* const negation = function_.definitionOf(mask);
    const bool isNegated =
        negation && negation->is(opOf(kNot)) && planOf(flow_.farSuccessor(block)).how != Gathering::If;
    return {isNegated ? negation->source(0) : mask, isNegated};
  }

  /// Whether the mask has no bit outside the exec of the block.
  bool isWithinExec(BlockId block, const Operand& mask, unsigned depth = 2) const {
    const Inst* const inst = function_.definitionOf(mask);
    if (!inst || !inst->isHardware()) return false;
    const auto holdsOf = [&](unsigned at) { return depth && isWithinExec(block, inst->source(at), depth - 1); };
    if (inst->is(opOf(kAndNot))) return holdsOf(0);
    if (inst->is(opOf(kAnd))) return holdsOf(0) || holdsOf(1);
    if (inst->is(opOf(kOr))) return holdsOf(0) && holdsOf(1);
    // A vector compare gives zero for inactive lanes, so it only has to be in this block.
    if (!info(inst->op()).isVectorAlu() || !info(inst->op()).has(Trait::Compare)) return false;
    constexpr size_t kWindow = 32;
    const std::span<Inst* const> insts = function_[block].insts, recent = insts.last(std::min(insts.size(), kWindow));
    return std::ranges::find(recent, inst) != recent.end();
  }

  Operand lanesOnEdge(BlockId from, BlockId to) {
    if (!addedTo(from).laneBranch) return exec();
    const bool isFar = to == flow_.farSuccessor(from);
    Operand& lanes = addedTo(from).edgeLanes[isFar];
    if (!lanes.isOff()) return lanes;
    const Condition condition = conditionOf(from);
    if (isFar != condition.isNegated) {
      lanes = compute(from, kAndNot, exec(), condition.mask);
    } else {
      lanes = isWithinExec(from, condition.mask) ? condition.mask : compute(from, kAnd, exec(), condition.mask);
    }
    return lanes;
  }

  /// The union of the contributions, built along the linear graph from the block's root, where it is empty.
  Operand collect(BlockId block, std::vector<Contribution>& contributions) {
    std::sort(contributions.begin(), contributions.end(), [&](const Contribution& a, const Contribution& b) {
      return addedTo(a.block).position > addedTo(b.block).position;
    });
    const Operand empty = noLanes();
    if (contributions.empty()) return empty;
    const uint32_t first = addedTo(planOf(block).root).position, last = addedTo(entryOf(block)).position;
    const auto valueAfter = [&](BlockId pred) { return addedTo(pred).position < first ? empty : values_[index(pred)]; };
    std::vector<std::pair<Inst*, BlockId>> loopPhis;
    std::vector<Operand> sources;
    for (uint32_t position = first; position <= last; ++position) {
      const BlockId at = order_[position];
      const Block& here = function_[at];
      const bool isHeader = here.loop == at;
      sources.clear();
      for (const BlockId pred : here.preds) {
        // What comes round a back edge is not known yet, so the preheader's value stands in.
        const BlockId from = isHeader ? here.preds[0] : pred;
        sources.push_back(position == first ? empty : valueAfter(from));
      }
      Operand value = sources.empty() ? empty : sources[0];
      const bool differsByEdge = std::ranges::any_of(sources, [&](const Operand& each) { return each != value; });
      const bool growsInLoop = isHeader && position != first && !contributions.empty() &&
                               addedTo(contributions.back().block).position <= addedTo(here.loopEnd).position;
      if (growsInLoop || differsByEdge) {
        value = newMask();
        addedTo(at).phis.push_back(function_.create(Pseudo::Phi, std::span(&value, 1), sources));
        if (growsInLoop) loopPhis.emplace_back(addedTo(at).phis.back(), here.loopEnd);
      }
      if (!contributions.empty() && contributions.back().block == at) {
        value = unite(at, value, contributions.back().lanes);
        contributions.pop_back();
      }
      values_[index(at)] = value;
    }
    for (const auto& [phi, latch] : loopPhis) phi->source(1) = values_[index(latch)];
    return values_[index(entryOf(block))];
  }

  Operand unite(BlockId block, Operand sofar, Operand lanes) {
    if (!sofar.isConstant(0)) return compute(block, kOr, sofar, lanes);
    if (lanes.isValue()) return lanes;
    addedTo(block).afterBody.push_back(move(newMask(), lanes));
    return addedTo(block).afterBody.back()->result();
  }

  void lowerBooleanPhi(BlockId block, const Inst& phi) {
    std::vector<Contribution> contributions;
    for (unsigned from = 0; from < phi.sourceCount; ++from) {
      const BlockId pred = function_[block].logicalPreds[from];
      const Operand truth = phi.source(from);
      if (truth.isUndef() || truth.isConstant(0)) continue;
      Operand lanes = lanesOnEdge(pred, block);
      if (truth.isValue())
        lanes = lanes.isReg() && isWithinExec(pred, truth) ? truth : compute(pred, kAnd, truth, lanes);
      contributions.push_back({pred, lanes});
    }
    addedTo(block).afterOpening.push_back(
        function_.create(Pseudo::Copy, {phi.result()}, {collect(block, contributions)}));
  }

  void makeMasks(BlockId block) {
    const GatherPlan& plan = planOf(block);
    if (plan.how == Gathering::Collect) {
      std::vector<Contribution> contributions;
      for (const BlockId pred : function_[block].logicalPreds)
        if (index(pred) < oldCount_ && parksEdge(flow_, pred, block))
          contributions.push_back({pred, lanesOnEdge(pred, block)});
      addedTo(block).mask = collect(block, contributions);
    } else if (plan.how != Gathering::Needless) {
      addedTo(block).mask = newMask();
    }
    if (plan.how == Gathering::Restore) {
      Additions& root = addedTo(plan.root);
      Inst* const save = function_.create(Pseudo::Copy, {addedTo(block).mask}, {exec()});
      if (root.laneBranch) {
        addSetup(root.closing, save);
      } else {
        root.afterOpening.push_back(save);
      }
    }
    for (const Inst* const phi : phisOf(function_[block]))
      if (!function_.isVector(phi->result())) lowerBooleanPhi(block, *phi);
  }

  Inst* flowPseudo(Pseudo pseudo, Operand result, Operand source, BlockId skip) {
    return function_.create(pseudo, {result, exec().withFlags(OperandFlag::Implicit), deadScc()},
                            {source, Operand::ofBlock(skip)});
  }

  void gather(BlockId block) {
    const GatherPlan& plan = planOf(block);
    if (plan.how == Gathering::Needless) return;
    const Operand mask = addedTo(block).mask;
    InstList& run = addedTo(entryOf(block)).opening;
    if (plan.elseParks != BlockId::None) {
      addSetup(run, flowPseudo(Pseudo::SiElse, addedTo(plan.elseParks).mask, mask, entryOf(plan.skipsTo)));
    } else if (plan.how == Gathering::Restore || !plan.hasPlainEdge) {
      addSetup(run, move(exec(), mask));
    } else if (plan.mayRestoreAll) {
      addSetup(run, function_.create(Pseudo::SiEndCf, {exec().withFlags(OperandFlag::Implicit), deadScc()}, {mask}));
    } else {
      addSetup(run, maskOp(kOr, exec(), exec(), mask));
    }
    if (entryOf(block) == block) return;
    if (plan.elseParks == BlockId::None) addSetup(run, branch(Op::SCbranchExecz, entryOf(plan.skipsTo)));
    addSetup(run, branch(Op::SBranch, block));
  }

  /// All lanes of the block have been parked.
  void leaveEmpty(BlockId block) {
    Additions& added = addedTo(block);
    const BlockId next = planOf(block).nextGatherer;
    const GatherPlan& nextPlan = planOf(next);
    const bool addsToExec =
        nextPlan.hasPlainEdge && nextPlan.how != Gathering::Restore && nextPlan.how != Gathering::Needless;
    if (!added.laneBranch) {
      function_[block].insts.pop_back();
      const Operand succ = Operand::ofBlock(flow_.nearSuccessor(block));
      added.laneBranch = function_.create(Pseudo::LaneBranch, {}, {allLanes(), succ, succ});
    }
    if (addsToExec) addSetup(added.closing, move(exec(), noLanes()));
    addSetup(added.closing, branch(Op::SBranch, entryOf(next)));
  }

  void part(BlockId block) {
    if (flow_.parksNear(block)) return leaveEmpty(block);
    Additions& added = addedTo(block);
    const BlockId near = entryOf(flow_.nearSuccessor(block)), far = flow_.farSuccessor(block);
    const BlockId skip = entryOf(planOf(block).nextGatherer);
    const Condition condition = conditionOf(block);
    if (condition.isNegated) {
      added.laneBranch->source(0) = condition.mask;
      std::swap(added.laneBranch->source(1), added.laneBranch->source(2));
    }
    if (planOf(far).how == Gathering::If) {
      addSetup(added.closing, flowPseudo(Pseudo::SiIf, addedTo(far).mask, condition.mask, skip));
    } else {
      addSetup(added.closing, maskOp(condition.isNegated ? kAndNot : kAnd, exec(), exec(), condition.mask));
      if (flow_.nearSuccessor(block) <= block) {
        addSetup(added.closing, branch(Op::SCbranchExecnz, near));
        return addSetup(added.closing, branch(Op::SBranch, skip));
      }
      if (skip != near) addSetup(added.closing, branch(Op::SCbranchExecz, skip));
    }
    addSetup(added.closing, branch(Op::SBranch, near));
  }

  void assemble(BlockId id) {
    const Additions& added = addedTo(id);
    std::vector<Inst*>& insts = function_[id].insts;
    const bool gathers = index(id) < oldCount_ && flow_.gathers(id);
    const auto add = [&](size_t position, const InstList& list) {
      insts.insert(insts.begin() + static_cast<ptrdiff_t>(position), list.begin(), list.end());
    };
    if (gathers)
      std::erase_if(insts,
                    [&](const Inst* inst) { return inst->is(Pseudo::Phi) && !function_.isVector(inst->result()); });
    const size_t top = id == BlockId(0) ? insts[0]->is(Pseudo::Entry) : phisOf(function_[id]).size();
    const bool endsInJump = added.closing.empty() && !insts.empty() && insts.back()->is(Op::SBranch);
    add(insts.size() - endsInJump, added.afterBody);
    for (const InstList* list : {&added.afterOpening, &added.opening, &added.phis}) add(top, *list);
    if (!added.laneBranch) return;
    added.laneBranch->flags |= InstFlag::ExecSetup;
    insts.push_back(added.laneBranch);
    add(insts.size(), added.closing);
  }

  Function& function_;
  const Target& target_;
  const Dominators dominators_;
  LaneFlow flow_;
  const uint32_t oldCount_;
  std::vector<Additions> added_;
  std::vector<GatherPlan> plans_;
  std::vector<BlockId> order_;
  std::vector<Operand> values_;  ///< of the mask being collected, at the end of each block
};
}  // namespace

void linearize(Function& function, const Target& target) {
  bool anyLaneBranch = false;
  for (Block& block : function.blocks) {
    block.logicalPreds = block.preds;
    block.logicalSuccs = block.succs;
    anyLaneBranch |= block.insts.back()->is(Pseudo::LaneBranch);
  }
  function.hasLogicalGraph = true;
  if (anyLaneBranch) Linearizer(function, target).run();
}
}  // namespace swell
