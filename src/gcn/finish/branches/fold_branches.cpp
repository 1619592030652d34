#include "gcn/finish/branches/fold_branches.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/machine_builder.h"
#include "ir/mir/extras.h"
#include "ir/nest_loops.h"

namespace swell {
namespace {
Op oppositeOf(const Inst& branch) {
  static constexpr Op kOpposites[][2] = {{Op::SCbranchScc0, Op::SCbranchScc1},
                                         {Op::SCbranchVccz, Op::SCbranchVccnz},
                                         {Op::SCbranchExecz, Op::SCbranchExecnz}};
  for (const auto [one, other] : kOpposites)
    if (branch.is(one) || branch.is(other)) return branch.is(one) ? other : one;
  return Op::None;
}

/// Code from MIR may name blocks in ways that this pass does not follow.
bool namesBlocksOnlyInBranches(const Function& function) {
  for (const Block& block : function.blocks)
    for (size_t at = 0; at < block.insts.size(); ++at) {
      const Inst& inst = *block.insts[at];
      if (inst.is(Pseudo::Phi) || (branchTarget(inst) != BlockId::None) != isBranch(inst)) return false;
      if (endsFlow(inst) && at + 1 != block.insts.size()) return false;
    }
  return true;
}

class Folder {
 public:
  Folder(Function& function, const Target& target)
      : function_(function), build_(function, target), states_(function.blockCount()) {}

  void run() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) takeExit(BlockId(at));
    BlockId next = BlockId::None;
    for (uint32_t at = function_.blockCount(); at-- > 0;) {
      thread(BlockId(at), next);
      if (states_[at].replacement == BlockId(at)) next = BlockId(at);
    }
    countArrivals();
    compact();
    if (function_.hasOrderedLoops) findLoopEnds();
  }

 private:
  struct State {
    BlockId exit = BlockId::None;  ///< where the wave goes if no conditional branch is taken
    BlockId replacement = BlockId::None, renamed = BlockId::None;
    uint32_t arrivals = 0;
    bool isHeader = false;
  };

  State& stateOf(BlockId block) { return states_[index(block)]; }

  template <class Visit>
  static void forEachTarget(Block& block, Visit visit) {
    for (size_t at = firstTerminator(block); at < block.insts.size(); ++at)
      for (Operand& source : block.insts[at]->sources())
        if (source.isBlock()) visit(source);
  }

  static Inst* lastConditional(const Block& block) {
    return !block.insts.empty() && oppositeOf(*block.insts.back()) != Op::None ? block.insts.back() : nullptr;
  }

  void takeExit(BlockId id) {
    Block& block = function_[id];
    State& state = stateOf(id);
    state.replacement = id;
    if (!block.insts.empty() && block.insts.back()->is(Op::SBranch)) {
      state.exit = branchTarget(*block.insts.back());
      block.insts.pop_back();
    } else if (fallsThrough(block) && block.succs.contains(BlockId(index(id) + 1))) {
      state.exit = BlockId(index(id) + 1);
    }
    for (const BlockId succ : block.succs) stateOf(succ).isHeader |= succ <= id;
  }

  /// Later blocks are done already, and an earlier one that this reaches is a header, which stays.
  void thread(BlockId id, BlockId next) {
    Block& block = function_[id];
    State& state = stateOf(id);
    forEachTarget(block, [&](Operand& target) { target = Operand::ofBlock(stateOf(target.block()).replacement); });
    if (state.exit == BlockId::None) return;
    state.exit = stateOf(state.exit).replacement;
    while (lastConditional(block) && branchTarget(*block.insts.back()) == state.exit) block.insts.pop_back();

    const auto emitsNothing = [](const Inst* inst) {
      return inst->is(Pseudo::DebugValue) || inst->is(Pseudo::ImplicitDef);
    };
    if (index(id) != 0 && !state.isHeader && std::all_of(block.insts.begin(), block.insts.end(), emitsNothing)) {
      state.replacement = state.exit;
      return;
    }
    const std::vector<Inst*>& end = function_[state.exit].insts;
    if (state.exit != next && end.size() == 1 && end[0]->is(Op::SEndpgm) &&
        firstTerminator(block) == block.insts.size()) {
      block.insts.push_back(function_.createLike(*end[0], end[0]->results(), end[0]->sources()));
      state.exit = BlockId::None;
    }
  }

  void countArrivals() {
    std::vector<BlockId> pending;
    const auto arrive = [&](BlockId block) {
      if (block != BlockId::None && stateOf(block).arrivals++ == 0) pending.push_back(block);
    };
    arrive(BlockId(0));
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      forEachTarget(function_[block], [&](const Operand& target) { arrive(target.block()); });
      arrive(stateOf(block).exit);
    }
  }

  /// Moves the blocks that stay to the front, each with the run of blocks that only it falls into.
  void compact() {
    std::vector<BlockId> exits;
    for (uint32_t at = 0; at < states_.size(); ++at) {
      State& state = states_[at];
      if (!state.arrivals) continue;
      Block* const previous = exits.empty() ? nullptr : &function_.blocks[exits.size() - 1];
      if (previous && exits.back() == BlockId(at) && state.arrivals == 1 &&
          firstTerminator(*previous) == previous->insts.size()) {
        const std::vector<Inst*>& insts = function_.blocks[at].insts;
        previous->insts.insert(previous->insts.end(), insts.begin(), insts.end());
        exits.back() = state.exit;
        continue;
      }
      state.renamed = BlockId(exits.size());
      if (exits.size() != at) function_.blocks[exits.size()] = std::move(function_.blocks[at]);
      exits.push_back(state.exit);
    }
    function_.blocks.resize(exits.size());
    for (Block& block : function_.blocks) block.preds.clear();
    for (uint32_t at = 0; at < exits.size(); ++at)
      connect(BlockId(at), exits[at] == BlockId::None ? exits[at] : stateOf(exits[at]).renamed);
  }

  void connect(BlockId id, BlockId exit) {
    Block& block = function_[id];
    const BlockId next = BlockId(index(id) + 1);
    forEachTarget(block, [&](Operand& target) { target = Operand::ofBlock(stateOf(target.block()).renamed); });
    Inst* const conditional = lastConditional(block);
    if (conditional && exit != BlockId::None && exit != next && branchTarget(*conditional) == next) {
      conditional->opcode = oppositeOf(*conditional);
      conditional->source(0) = Operand::ofBlock(exit);
      exit = next;
    }
    block.succs.clear();
    forgetProbabilities(function_, id);
    const auto addSuccessor = [&](BlockId succ) {
      if (block.succs.contains(succ)) return;
      block.succs.push_back(succ);
      function_[succ].preds.push_back(id);
    };
    forEachTarget(block, [&](const Operand& target) { addSuccessor(target.block()); });
    if (exit == BlockId::None) return;
    addSuccessor(exit);
    if (exit != next) block.insts.push_back(build_.branch(Op::SBranch, exit));
  }

  void findLoopEnds() {
    for (uint32_t at = 0; at < function_.blockCount(); ++at) {
      function_.blocks[at].loopEnd = BlockId::None;
      for (const BlockId succ : function_.blocks[at].succs)
        if (index(succ) <= at) function_[succ].loopEnd = BlockId(at);
    }
    nestLoops(function_);
  }

  Function& function_;
  MachineBuilder build_;
  std::vector<State> states_;
};
}  // namespace

void foldBranches(Function& function, const Target& target) {
  if (function.blockCount() < 2 || function.hasLogicalGraph) return;
  if (function.mirExtras && !namesBlocksOnlyInBranches(function)) return;
  Folder(function, target).run();
}
}  // namespace swell
