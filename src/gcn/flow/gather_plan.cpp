#include "gcn/flow/gather_plan.h"

#include <queue>

#include "ir/edit_blocks.h"
#include "ir/pseudo.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
void findNextGatherers(const LaneFlow& flow, std::vector<GatherPlan>& plans) {
  std::vector<BlockId> gatherers = flow.newGatherers;
  std::sort(gatherers.begin(), gatherers.end(),
            [&](BlockId a, BlockId b) { return flow.parkedFrom(a) > flow.parkedFrom(b); });
  std::priority_queue<BlockId, std::vector<BlockId>, std::greater<>> pending;
  const auto nearest = [&] { return pending.empty() ? BlockId::None : pending.top(); };
  for (uint32_t at = 0; at < plans.size(); ++at) {
    if (nearest() == BlockId(at)) {
      pending.pop();
      plans[at].skipsTo = nearest();
    }
    for (; !gatherers.empty() && flow.parkedFrom(gatherers.back()) == BlockId(at); gatherers.pop_back())
      pending.push(gatherers.back());
    plans[at].nextGatherer = nearest();
  }
}

BlockId rootOf(const Function& function, const Dominators& dominators, BlockId block) {
  BlockId root = dominators.parent(block);
  while (!loopContains(function, function[root].loop, block)) root = function[function[root].loop].preds[0];
  return root;
}

/// A killed lane must not come back with a saved mask.
bool killsLanes(const Function& function) {
  if (function.isKernel()) return false;
  for (const Block& block : function.blocks)
    for (const Inst* const inst : block.insts)
      if (inst->is(Pseudo::Kill) || inst->is(Pseudo::Demote)) return true;
  return false;
}

bool onlyEndsProgram(const Block& block) { return block.insts.size() == 1 && block.insts[0]->is(Op::SEndpgm); }
}  // namespace

std::vector<GatherPlan> planGathering(const Function& function, const Dominators& dominators, const LaneFlow& flow) {
  const uint32_t count = function.blockCount();
  std::vector<GatherPlan> plans(count);
  findNextGatherers(flow, plans);
  ReachTree edges(count);
  std::vector<uint32_t> arrivalsToPark(count);
  for (uint32_t at = 0; at < count; ++at) {
    const BlockList& succs = function.blocks[at].succs;
    if (!succs.empty()) edges.set(at, index(std::max(succs.front(), succs.back())));
    if (flow.parksNear(BlockId(at))) ++arrivalsToPark[index(plans[at].nextGatherer)];
  }
  const bool maySaveExec = !killsLanes(function);

  for (uint32_t at = 0; at < count; ++at) {
    const auto block = BlockId(at);
    if (!flow.gathers(block)) continue;
    GatherPlan& plan = plans[at];
    plan.root = rootOf(function, dominators, block);
    const bool isJumpedOver = edges.findBeyond(index(plan.root), at, at) != at;
    plan.getsAllOfRoot = maySaveExec && !isJumpedOver;
    plan.mayRestoreAll = plan.getsAllOfRoot;
    if (plan.getsAllOfRoot) plan.skipsTo = BlockId::None;
    BlockList parkers;
    for (const BlockId pred : function[block].preds) {
      if (parksEdge(flow, pred, block)) {
        parkers.push_back(pred);
      } else {
        plan.hasPlainEdge = true;
      }
    }
    plan.how = plan.getsAllOfRoot ? Gathering::Restore : Gathering::Collect;
    if (onlyEndsProgram(function[block])) plan.how = Gathering::Needless;
    if (plan.how == Gathering::Needless || parkers.size() > 1) continue;
    const BlockId parker = parkers[0];
    if (parker == plan.root && !flow.parksNear(parker)) plan.how = Gathering::If;
    if (flow.partsLanes(parker)) continue;
    // One arm ends here. Its lanes can be parked at the top of the other, which the wave cannot avoid.
    const BlockId other = plans[index(parker)].nextGatherer;
    GatherPlan& otherPlan = plans[index(other)];
    if (!otherPlan.hasPlainEdge && arrivalsToPark[index(other)] == 1 && flow.parkedFrom(other) <= plan.root &&
        function[other].loop == function[block].loop) {
      plan.how = Gathering::Else;
      otherPlan.elseParks = block;
      const uint32_t armEnd = index(other);
      const auto nextWayOut = [&](BlockId after) { return edges.findBeyond(index(after) + 1, armEnd, armEnd); };
      const bool armHasOneWayOut = nextWayOut(plan.root) == index(parker) && nextWayOut(parker) == armEnd;
      plan.mayRestoreAll &= armHasOneWayOut;
    }
  }
  return plans;
}
}  // namespace swell
