// The hardware counts the accesses in flight, and a wait stalls until a counter has fallen to a given number. So a
// Scoreboard follows, for each register that a load has yet to write, how many younger accesses its counter has seen.
// A use of the register then waits for that many, or for zero where accesses complete out of order.
//
// The state flows along the linear graph. Where edges meet, a claim keeps its fewest younger accesses, and a loop is
// walked again while that changes its header's state. Each visit only plans the block's waits; the last plan is carried
// out, so no wait is left from a state that was not final.
//
//   v0 = load a                    v0 = load a
//   v1 = load b            ->      v1 = load b
//   v2 = add v0, 1                 s_waitcnt vmcnt(1)
//                                  v2 = add v0, 1
#include "gcn/finish/waits/insert_waits.h"

#include "gcn/finish/flow_forwards.h"
#include "gcn/finish/insertions.h"
#include "gcn/finish/waits/counted_events.h"
#include "gcn/finish/waits/loop_entry.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "isa/immediates.h"
#include "target/occupancy.h"

namespace swell {
namespace {
bool isOptionalWait(const Inst& inst) {
  return inst.variant == kOptionalWait && inst.isHardware() && info(inst.op()).has(Trait::Wait);
}

bool isCalledByOtherCode(const Function& function) {
  const CallingConvention convention = function.signature.convention;
  return convention == CallingConvention::Callable || convention == CallingConvention::Chain ||
         convention == CallingConvention::ChainPreserve;
}

class WaitInserter {
 public:
  WaitInserter(Function& function, const Target& target)
      : function_(function),
        target_(target),
        scoreboard_(target),
        loopEntry_(function, target),
        plans_(function.blockCount()) {
    // Stores that have a counter of their own hold no register, so they stay in flight across calls and returns.
    for (unsigned counter = 0; counter < kCounterCount; ++counter)
      if (Counter(counter) != Counter::Store) atCallBoundary_.require(counterOn(target, Counter(counter)), 0);
  }

  void run() {
    flowForwards(function_, InFlight{}, [&](BlockId block, InFlight& state) { plan(block, state); });
    for (uint32_t at = 0; at < function_.blockCount(); ++at) carryOut(plans_[at], function_.blocks[at]);
  }

 private:
  struct PlacedWait {
    uint32_t position;
    Wait wait;
  };
  /// What the last visit to a block found.
  struct Plan {
    uint32_t firstWait = 0, endWait = 0;
    bool hasOptionalWaits = false;
    bool endsWithOnlyStoresInFlight = false;
  };

  void plan(BlockId id, InFlight& state) {
    const std::vector<Inst*>& insts = function_[id].insts;
    Plan& plan = plans_[index(id)];
    plan.firstWait = static_cast<uint32_t>(placed_.size());
    scoreboard_.enter(state);
    Wait wait;
    if (index(id) == 0 && isCalledByOtherCode(function_)) {
      wait = atCallBoundary_;
      noteForeignStores();
    }
    const size_t bodyEnd = firstTerminator(function_[id]);

    for (size_t at = 0;; ++at) {
      if (at == bodyEnd && scoreboard_.hasClaims()) loopEntry_.require(id, scoreboard_, wait);
      if (at == insts.size()) break;
      const Inst& inst = *insts[at];
      if (isOptionalWait(inst)) {
        plan.hasOptionalWaits = true;
        requireOptional(inst, wait);
        continue;
      }
      if (!isGluedToPrevious(inst)) {
        requireFor(inst, wait);
        for (size_t next = at + 1; next < insts.size() && isGluedToPrevious(*insts[next]); ++next)
          requireFor(*insts[next], wait);
        place(at, wait);
      }
      step(inst);
    }
    // A shader that runs off its end goes on in an epilog.
    if (function_[id].succs.empty() && fallsThrough(function_[id])) requireDrained(atCallBoundary_, wait);
    place(insts.size(), wait);
    plan.endWait = static_cast<uint32_t>(placed_.size());
    plan.endsWithOnlyStoresInFlight = scoreboard_.isBusy(Counter::Store) && !scoreboard_.hasScratchStore;
    scoreboard_.leave(state);
  }

  void place(size_t position, Wait& wait) {
    if (wait.empty()) return;
    placed_.push_back({static_cast<uint32_t>(position), wait});
    scoreboard_.complete(wait);
    wait = {};
  }

  void requireDrained(Wait drained, Wait& wait) const {
    scoreboard_.dropIdleCounters(drained);
    wait.require(drained);
  }

  void requireOptional(const Inst& inst, Wait& wait) const {
    const Wait asked = waitOf(inst, target_);
    // What orders LDS also orders the loads that are on their way into it.
    if (asked.waitsFor(Counter::Lds)) requireReleased(kLdsBeingLoaded, 1, 0, wait);
    requireDrained(asked, wait);
  }

  void requireReleased(Reg reg, unsigned dwords, unsigned ignoredKinds, Wait& wait) const {
    if (scoreboard_.isClaimed(reg, dwords)) scoreboard_.requireReleased(reg, dwords, ignoredKinds, wait);
  }

  void requireFor(const Inst& inst, Wait& wait) const {
    const bool leavesFunction = inst.is(Op::SSetpcB64) || inst.is(Pseudo::ReturnToEpilog) || inst.is(Pseudo::TailCall);
    if (leavesFunction || (inst.is(Op::SBarrier) && target_.barrierNeedsDrain)) requireDrained(atCallBoundary_, wait);
    if (!scoreboard_.hasClaims() || inst.is(Pseudo::DebugValue) || inst.is(Pseudo::Bundle)) return;

    // A callee waits for its arguments itself, and the end of a wave waits for everything.
    const OpInfo* const row = inst.isHardware() ? &info(inst.op()) : nullptr;
    const bool handsOver = row && row->has(Trait::Call | Trait::Terminator) && !row->has(Trait::Branch);
    const unsigned skipped = OperandFlag::Undef | (handsOver ? OperandFlag::Implicit : 0);
    for (const Operand& source : inst.sources())
      if (source.isReg() && !source.has(skipped)) requireReleased(source.reg, source.dwords, 1 << Claim::Read, wait);
    for (const Operand& result : inst.results()) {
      if (!result.isReg() || result.has(skipped & OperandFlag::Implicit)) continue;
      if (!scoreboard_.isClaimed(result.reg, result.dwords)) continue;
      const unsigned ignored = row && writesInOrder(inst, target_) ? 1 << Claim::OrderedWrite : 0;
      scoreboard_.requireReleased(result.reg, result.dwords, ignored, wait);
    }
    if (!row) return;
    if (row->has(Trait::WritesExec)) requireReleased(Reg::Exec, 2, 0, wait);
    if (row->accessesMemory() && (row->unit == Unit::Lds || row->format == Format::Flat))
      requireReleased(kLdsBeingLoaded, 1, 0, wait);
    if (row->has(Trait::Stores) && row->unit == Unit::VectorMemory && inst.memory.space != AddressSpace::Private)
      requireReleased(kMemoryBeingScalarLoaded, 1, 0, wait);
  }

  void noteForeignStores() {
    if (!target_.hasStoreCounter && !target_.hasSplitCounters) return;
    scoreboard_.issue(Counter::Store, Returning::AnyTime);
    scoreboard_.hasScratchStore = true;
  }

  void step(const Inst& inst) {
    if (!inst.isHardware()) {
      if (!inst.is(Pseudo::InlineAsm)) return;
      for (const Counter counter : {Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar})
        scoreboard_.issue(counterOn(target_, counter), Returning::AnyTime);
      noteForeignStores();
      return;
    }
    const OpInfo& row = info(inst.op());
    if (row.has(Trait::Wait)) {
      scoreboard_.complete(waitOf(inst, target_));
    } else if (row.has(Trait::Call)) {
      scoreboard_.complete(atCallBoundary_);
      noteForeignStores();
    } else if (isCounted(row)) {
      noteIssue(inst, target_, scoreboard_);
    }
  }

  void carryOut(const Plan& plan, Block& block) {
    for (uint32_t at = plan.firstWait; at < plan.endWait; ++at) {
      auto [position, wait] = placed_[at];
      if (position > 0) strengthen(*block.insts[position - 1], wait);
      for (Inst* const inst : createWait(function_, target_, wait)) insertions_.addBefore(position, inst);
    }
    if (!block.insts.empty() && block.insts.back()->is(Op::SEndpgm)) releaseVgprs(plan, block.insts.size() - 1);
    insertions_.applyTo(block);
    if (plan.hasOptionalWaits) std::erase_if(block.insts, [](const Inst* inst) { return isOptionalWait(*inst); });
  }

  /// Moves what it can of `wait` into an s_waitcnt that is there already.
  void strengthen(Inst& existing, Wait& wait) const {
    if (!existing.is(Op::SWaitcnt) || isOptionalWait(existing) || target_.hasSplitCounters) return;
    wait.require(waitOf(existing, target_));
    const WaitCounts counts{wait[Counter::Load], wait[Counter::Export], wait[Counter::Lds]};
    existing.source(0) = Operand::c32(packWaitCounts(counts, target_));
    for (const Counter counter : {Counter::Load, Counter::Export, Counter::Lds}) wait.drop(counter);
  }

  /// Lets another wave start while this one's stores drain, where VGPRs are what limits the number of waves.
  void releaseVgprs(const Plan& plan, size_t position) {
    if (!target_.canReleaseVgprs || !function_.module->options.optimises()) return;
    if (function_.attributes.dynamicVgprBlockSize) {
      const Operand scc = Operand::ofReg(Reg::Scc).withFlags(OperandFlag::Implicit | OperandFlag::Dead);
      insertions_.addBefore(position, function_.create(Op::SAllocVgpr, {scc}, {Operand::c32(0)}));
      return;
    }
    if (!plan.endsWithOnlyStoresInFlight) return;
    if (wavesForVgprs(target_, function_.resources.vgprs) >= target_.maxWavesPerSimd) return;
    insertions_.addBefore(position, createControl(function_, Op::SNop, 0));
    const Operand m0 = Operand::ofReg(Reg::M0).withFlags(OperandFlag::Implicit | OperandFlag::Undef);
    insertions_.addBefore(position, function_.create(Op::SSendmsg, {}, {Operand::c32(Message::DeallocateVgprs), m0}));
  }

  Function& function_;
  const Target& target_;
  Scoreboard scoreboard_;
  LoopEntryWaits loopEntry_;
  Wait atCallBoundary_;
  std::vector<Plan> plans_;
  std::vector<PlacedWait> placed_;
  Insertions insertions_;
};
}  // namespace

void insertWaits(Function& function, const Target& target) { WaitInserter(function, target).run(); }
}  // namespace swell
