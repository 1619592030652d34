// The spiller is Belady's rule on one walk through the code: keep the *residents*, the dwords that are in registers,
// and wherever there are too many, evict the one that is needed last. Its score is the distance to its next use, times
// a weight for how cheap it is to get back. A use beyond the end of the present loop counts as very far, and a use
// earlier in the loop as coming round again.
//
// The walk only takes notes, on the uses. An evicted dword is stored once, after its definition, and a use that finds
// it absent is marked to fetch it, which makes a new copy. Nothing is recorded for a block or an edge: a copy serves a
// use only if it dominates it, and an eviction inside a loop goes back to mark the loop's first use, which the copy can
// no longer reach in the next iteration. insert_spills.cpp turns the notes into code.
//
//   a = ...                            a = ...;  slot = a
//   loop: use a                        loop: a1 = slot;  use a1
//         (too much is live)    ->           (a is evicted here)
//   use a                              a2 = slot;  use a2
#include <algorithm>

#include "gcn/regalloc/spill_plan.h"
#include "ir/copied_pieces.h"

namespace swell::regalloc {
namespace {
using Fetch = SpillPlan::Fetch;
constexpr uint32_t kNone = SpillPlan::kNone;

/// What leaving a loop adds to the distance of a use. Loops further out than kLoopsLookedAt all count the same.
constexpr int64_t kLoopExit = int64_t{1} << 28;
constexpr unsigned kLoopsLookedAt = 4;
constexpr int64_t kNever = -1;
/// A distance counts this many times over, by how cheap it is to get the dword back.
constexpr int64_t kWeightToStore = 2, kWeightOfStored = 3, kWeightOfConstant = 24;

/// For each point, a list of dwords.
class Events {
 public:
  explicit Events(uint32_t pointCount) : last_(pointCount + 1, kNone) {}
  void add(uint32_t point, uint32_t dword) {
    items_.push_back({dword, last_[point]});
    last_[point] = uint32_t(items_.size() - 1);
  }
  template <class Visit>
  void forEach(uint32_t point, Visit&& visit) const {
    for (uint32_t at = last_[point]; at != kNone; at = items_[at].previous) visit(items_[at].dword);
  }

 private:
  struct Item {
    uint32_t dword, previous;
  };
  std::vector<uint32_t> last_;
  std::vector<Item> items_;
};

class Planner {
 public:
  Planner(const Allocation& allocation, const Liveness& liveness, SpillLimits limits, SpillPlan& plan)
      : allocation_(allocation),
        function_(allocation.function),
        liveness_(liveness),
        loops_(liveness.loops()),
        limits_(limits),
        plan_(plan),
        states_(liveness.dwordCount()),
        values_(function_.valueCount()),
        ends_(liveness.pointCount()),
        resumes_(liveness.pointCount()) {}

  void run() {
    findLoopHeights();
    for (block_ = 0; block_ < function_.blockCount(); ++block_) {
      enterBlock();
      for (const Inst* inst : function_.blocks[block_].insts) {
        ++point_;
        visit(*inst);
      }
      ++point_;
      releaseEnded();
    }
  }

 private:
  enum class Presence : uint8_t {
    Absent,
    Resident,
    Resting,  ///< in a hole of its life, after which it is in its register again
  };
  /// The dword's current copy in a register.
  struct State {
    uint32_t nextUse = 0, firstUse = 0;  ///< among SpillPlan::uses; the first is that of this copy
    uint32_t point = 0, block = 0;       ///< where the copy is made
    uint32_t awaitedLoop = kNoBlock;     ///< it is reloaded before this loop, if it lasts until its first use
    uint32_t seat = 0;                   ///< among the residents
    Presence presence = Presence::Absent;
  };
  struct ValueState {
    bool isPhi = false, isRead = false, arrivesInRegister = false;
  };
  struct Resident {
    int64_t due = 0;     ///< the point of its next use, or more
    int64_t weight = 0;  ///< 0 while it may not be evicted
    uint32_t dword = 0;
  };

  uint32_t dwordOf(const Operand& value) const { return liveness_.dwordIndex(value.id(), value.first); }
  uint32_t startOf(uint32_t loop) const { return liveness_.entryPoint(loop); }
  uint32_t endOf(uint32_t loop) const { return liveness_.exitPoint(loops_.last(loop)); }
  bool hasNextUse(uint32_t dword) const { return states_[dword].nextUse < plan_.firstUse[dword + 1]; }

  template <class Visit>
  void forEachDword(std::span<const Operand> operands, Visit&& visit) const {
    for (const Operand& operand : operands) {
      if (!isPlanned(allocation_, plan_, operand)) continue;
      for (uint32_t dword = dwordOf(operand), end = dword + operand.dwords; dword < end; ++dword)
        if (!liveness_.segments(dword).empty()) visit(dword);
    }
  }

  void findLoopHeights() {
    heights_.resize(function_.blockCount());
    for (uint32_t block = function_.blockCount(); block-- > 0;) {
      if (loops_.innermost(block) != block || loops_.parent(block) == kNoBlock) continue;
      heights_[loops_.parent(block)] = std::max(heights_[loops_.parent(block)], heights_[block] + 1);
    }
  }

  void seat(uint32_t dword) {
    states_[dword].presence = Presence::Resident;
    states_[dword].seat = uint32_t(residents_.size());
    residents_.push_back({.dword = dword});
  }

  void unseat(uint32_t dword, Presence presence) {
    const uint32_t seat = states_[dword].seat;
    residents_[seat] = residents_.back();
    states_[residents_[seat].dword].seat = seat;
    residents_.pop_back();
    states_[dword].presence = presence;
  }

  void startCopy(uint32_t dword, uint32_t point, uint32_t block, uint32_t awaitedLoop = kNoBlock) {
    State& state = states_[dword];
    state.firstUse = state.nextUse;
    state.point = point;
    state.block = block;
    state.awaitedLoop = awaitedLoop;
    seat(dword);
  }

  /// The first of the current copy's past uses that is at or after `point`.
  uint32_t firstUseFrom(const State& state, uint32_t point) const {
    const auto begin = plan_.uses.begin();
    return uint32_t(std::partition_point(begin + state.firstUse, begin + state.nextUse,
                                         [&](const SpillPlan::Use& use) { return use.point < point; }) -
                    begin);
  }

  /// When a use that feeds a phi makes itself felt.
  int64_t dueOf(const SpillPlan::Use& use) const {
    if (use.phiDword == kNone) return use.point;
    const SpillPlan::Dword& phi = plan_.dwords[use.phiDword];
    const std::span<const SpillPlan::Use> uses = plan_.usesOf(use.phiDword);
    if (plan_.isMemoryPhi[phi.value] || uses.empty()) return use.point + kLoopsLookedAt * kLoopExit;
    return int64_t{use.point} + uses[0].point - liveness_.entryPoint(phi.block);
  }

  /// When the current copy is next needed.
  int64_t nextDue(uint32_t dword) const {
    const State& state = states_[dword];
    const SpillPlan::Use* next = hasNextUse(dword) ? &plan_.uses[state.nextUse] : nullptr;
    if (next && !plan_.dominance.dominates(state.block, next->block)) next = nullptr;
    const uint32_t lastPoint = state.nextUse > state.firstUse ? plan_.uses[state.nextUse - 1].point : 0;
    int64_t exits = 0;
    uint32_t loop = loops_.innermost(block_);
    for (; loop != kNoBlock && exits < kLoopsLookedAt; loop = loops_.parent(loop), ++exits) {
      if (next && next->point <= endOf(loop)) return exits * kLoopExit + dueOf(*next);
      const bool comesRoundAgain = state.point < startOf(loop) && lastPoint >= startOf(loop);
      if (!comesRoundAgain) continue;
      const uint32_t intoNextIteration = plan_.uses[firstUseFrom(state, startOf(loop))].point - startOf(loop);
      return exits * kLoopExit + endOf(loop) + intoNextIteration;
    }
    if (next) return exits * kLoopExit + dueOf(*next);
    const bool mayComeRoundFurtherOut = loop != kNoBlock && state.point < startOf(loop);
    return mayComeRoundFurtherOut ? (exits + 1) * kLoopExit : kNever;
  }

  /// Brings a resident's entry up to date, or lets it go if this copy has no more use.
  void appraise(uint32_t dword) {
    if (states_[dword].presence != Presence::Resident) return;
    const SpillPlan::Dword& facts = plan_.dwords[dword];
    const Role& role = allocation_.roles[facts.value];
    if (role.isCarrier || role.isWholeWave) return;
    const int64_t due = nextDue(dword);
    if (due == kNever) return unseat(dword, Presence::Absent);
    residents_[states_[dword].seat] = {due, weightOf(facts), dword};
  }

  int64_t weightOf(const SpillPlan::Dword& facts) const {
    if (facts.constant != kNone) return kWeightOfConstant;
    // A store before the present loop is as good as none.
    const uint32_t loop = loops_.innermost(block_);
    const bool isStored = facts.firstEviction != kNone || (loop != kNoBlock && facts.block < loop);
    return isStored ? kWeightOfStored : kWeightToStore;
  }

  void pin(uint32_t dword) {
    if (states_[dword].presence == Presence::Resident) residents_[states_[dword].seat].weight = 0;
  }

  bool mayReloadBefore(uint32_t loop, uint32_t useBlock) const {
    const Block& header = function_.blocks[loop];
    return !Liveness::phiPreds(function_, header, plan_.bank).empty() && plan_.dominance.dominates(loop, useBlock);
  }

  /// The copy ends here, so it does not get round the loops that this point is in: their first uses must reload.
  void reloadInEachIteration(uint32_t dword) {
    State state = states_[dword];
    for (uint32_t loop = loops_.innermost(block_);
         loop != kNoBlock && state.point < startOf(loop) && state.nextUse > state.firstUse;
         loop = loops_.parent(loop)) {
      const uint32_t first = firstUseFrom(state, startOf(loop));
      if (first == state.nextUse) continue;
      SpillPlan::Use& use = plan_.uses[first];
      use.loop = kNoBlock;
      for (uint32_t inner = loops_.innermost(use.block); inner != loop; inner = loops_.parent(inner)) use.loop = inner;
      use.fetch = use.loop != kNoBlock && mayReloadBefore(use.loop, use.block) ? Fetch::BeforeLoop : Fetch::Here;
      state.nextUse = first;
    }
  }

  void evict(uint32_t dword) {
    reloadInEachIteration(dword);
    unseat(dword, Presence::Absent);
    noteEviction(dword);
  }

  void noteEviction(uint32_t dword) {
    if (plan_.dwords[dword].firstEviction != kNone) return;
    plan_.dwords[dword].firstEviction = point_;
    plan_.evicted.push_back(dword);
  }

  /// A phi that is evicted before anything reads it is never in a register at all.
  void evictPhi(uint32_t value) {
    plan_.isMemoryPhi[value] = true;
    for (uint32_t dword = liveness_.dwordIndex(value); dword < liveness_.dwordIndex(value + 1); ++dword) {
      if (states_[dword].presence == Presence::Resident) unseat(dword, Presence::Absent);
      states_[dword].presence = Presence::Absent;
      noteEviction(dword);
    }
  }

  void evictDownTo(unsigned limit) {
    while (residents_.size() > limit) {
      const Resident* victim = nullptr;
      int64_t best = 0;
      for (const Resident& resident : residents_) {
        const int64_t score = (resident.due - point_ + 1) * resident.weight;
        if (score > best) {
          best = score;
          victim = &resident;
        }
      }
      if (!victim) return;  // colouring has a last resort of its own
      const Resident chosen = *victim;
      const uint32_t value = plan_.dwords[chosen.dword].value;
      if (values_[value].isPhi && !values_[value].isRead) {
        evictPhi(value);
        continue;
      }
      // What is needed together goes together: in one access, and leaving a gap that a tuple fits.
      for (uint32_t dword = liveness_.dwordIndex(value); dword < liveness_.dwordIndex(value + 1); ++dword) {
        if (states_[dword].presence != Presence::Resident) continue;
        const Resident& sibling = residents_[states_[dword].seat];
        if (sibling.due == chosen.due && sibling.weight) evict(dword);
      }
    }
  }

  void releaseEnded() {
    ends_.forEach(point_, [&](uint32_t dword) {
      if (states_[dword].presence == Presence::Resident) unseat(dword, Presence::Resting);
    });
  }

  /// Offers a register to whatever the loop reads. Those that its own values crowd out are not reloaded here after all.
  void reloadBeforeLoop() {
    const uint32_t preheader = liveness_.approaches(plan_.bank)[block_].dominator;
    for (uint32_t block = block_; block <= loops_.last(block_); ++block) {
      if (!mayReloadBefore(block_, block)) continue;
      for (const Inst* inst : function_.blocks[block].insts) {
        if (inst->is(Pseudo::Phi)) continue;
        forEachDword(inst->sources(), [&](uint32_t dword) {
          if (states_[dword].presence == Presence::Absent && plan_.dwords[dword].firstEviction != kNone &&
              plan_.uses[states_[dword].nextUse].block == block)
            startCopy(dword, point_ - 1, preheader, block_);
        });
      }
    }
  }

  void enterBlock() {
    constexpr uint32_t kTallestLoopToScan = 2;
    point_ = liveness_.entryPoint(block_);
    releaseEnded();
    resumes_.forEach(point_, [&](uint32_t dword) {
      if (states_[dword].presence != Presence::Resting) return;
      seat(dword);
      appraise(dword);
    });
    if (block_ && loops_.innermost(block_) != loops_.innermost(block_ - 1)) {
      appraiseAll();
      if (loops_.innermost(block_) == block_ && heights_[block_] <= kTallestLoopToScan && !plan_.evicted.empty()) {
        reloadBeforeLoop();
        appraiseAll();
      }
    }
    evictDownTo(limits_.registers);
  }

  void appraiseAll() {
    for (size_t seat = residents_.size(); seat-- > 0;) appraise(residents_[seat].dword);
  }

  /// `ifAbsent` is how the reader gets a dword that is in no register.
  void read(uint32_t dword, Fetch ifAbsent) {
    State& state = states_[dword];
    SpillPlan::Use& use = plan_.uses[state.nextUse];
    if (state.presence == Presence::Resident && !plan_.dominance.dominates(state.block, block_)) evict(dword);
    if (state.presence == Presence::Resting) seat(dword);
    if (state.presence == Presence::Absent) {
      noteEviction(dword);
      use.fetch = ifAbsent;
      if (ifAbsent == Fetch::Here) startCopy(dword, point_ - 1, block_);
    } else if (state.awaitedLoop != kNoBlock) {
      use.fetch = Fetch::BeforeLoop;
      use.loop = state.awaitedLoop;
      state.awaitedLoop = kNoBlock;
    }
    ++state.nextUse;
    if (state.presence != Presence::Resident) return;
    pin(dword);
    values_[plan_.dwords[dword].value].isRead = true;
    if (use.phiDword != kNone) values_[plan_.dwords[use.phiDword].value].arrivesInRegister = true;
  }

  void define(uint32_t dword) {
    states_[dword].nextUse = plan_.firstUse[dword];
    startCopy(dword, point_, block_);
    const std::span<const Segment> segments = liveness_.segments(dword);
    for (const Segment& segment : segments) {
      ends_.add(segment.end, dword);
      if (&segment != &segments[0]) resumes_.add(segment.start, dword);
    }
  }

  /// Marks the values that this copy takes from phis, and returns whether there are any.
  bool notePhis(const Inst& copy) {
    bool hasPhis = false;
    for (unsigned at = 0; at < copy.sourceCount; ++at) {
      const Operand &to = copy.result(at), &from = copy.source(at);
      if (!to.isValue()) continue;
      if (const uint32_t phi = plan_.phiResultOf[to.id()]; phi != kNone && !from.isValue())
        values_[phi].arrivesInRegister = true;
      if (!from.isValue() || plan_.phiResultOf[from.id()] != to.id() || !isPlanned(allocation_, plan_, to)) continue;
      values_[to.id()].isPhi = hasPhis = true;
      if (!values_[to.id()].arrivesInRegister && loops_.innermost(block_) != block_ && !plan_.evicted.empty())
        evictPhi(to.id());
    }
    return hasPhis;
  }

  void visit(const Inst& inst) {
    if (inst.is(Pseudo::Phi)) return releaseEnded();
    const Fetch ifAbsent = isCopyLike(inst) ? Fetch::InPlace : Fetch::Here;
    const bool mayEvict = !inst.has(InstFlag::BundledWithPrevious);
    touched_.clear();
    forEachDword(inst.sources(), [&](uint32_t dword) {
      read(dword, ifAbsent);
      touched_.push_back(dword);
    });
    if (mayEvict) evictDownTo(limits_.registers);
    releaseEnded();
    for (const uint32_t dword : touched_) appraise(dword);
    if (inst.is(Pseudo::Call)) evictDownTo(limits_.acrossCalls);

    const size_t sourceCount = touched_.size();
    for (const Operand& source : inst.sources())
      if (source.has(OperandFlag::EarlyClobber)) holdForThisPoint(source);
    forEachDword(inst.results(), [&](uint32_t dword) {
      define(dword);
      touched_.push_back(dword);
    });
    if (inst.is(Pseudo::ParallelCopy) && notePhis(inst))
      for (size_t at = sourceCount; at < touched_.size(); ++at) appraise(touched_[at]);
    if (mayEvict) evictDownTo(limits_.registers - std::min(held_, limits_.registers));
    for (size_t at = heldAny_ ? 0 : sourceCount; at < touched_.size(); ++at) appraise(touched_[at]);
    held_ = 0;
    heldAny_ = false;
  }

  /// A source that the results may not overwrite keeps its register, even if this was its last use.
  void holdForThisPoint(const Operand& source) {
    forEachDword({&source, 1}, [&](uint32_t dword) {
      held_ += states_[dword].presence != Presence::Resident;
      heldAny_ = true;
      pin(dword);
    });
  }

  const Allocation& allocation_;
  const Function& function_;
  const Liveness& liveness_;
  const LoopRuns& loops_;
  const SpillLimits limits_;
  SpillPlan& plan_;
  std::vector<State> states_;
  std::vector<ValueState> values_;
  std::vector<Resident> residents_;
  std::vector<uint32_t> heights_;  ///< for each header, how deep loops nest inside its loop
  std::vector<uint32_t> touched_;
  Events ends_, resumes_;
  uint32_t block_ = 0, point_ = 0;
  unsigned held_ = 0;  ///< registers that the sources of this instruction keep, though they are no residents any more
  bool heldAny_ = false;
};
}  // namespace

void planEvictions(const Allocation& allocation, const Liveness& liveness, SpillLimits limits, SpillPlan& plan) {
  Planner(allocation, liveness, limits, plan).run();
}
}  // namespace swell::regalloc
