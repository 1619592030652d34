// The loops are analysed once, and then taken from the inside out. What becomes of an inner loop is part of the body of
// the one around it, so one run of FlowEditor serves a whole nest.
#include "opt/loops/unroll_loops.h"

#include <algorithm>
#include <utility>

#include "ir/generic_builder.h"
#include "opt/flow/flow_editor.h"
#include "opt/loops/loop_costs.h"

namespace swell {
namespace {
// The most work that a fully unrolled loop may come to.
constexpr uint64_t kMostWorkUnasked = 300, kMostWorkForLds = 1000, kMostWorkForArray = 2700, kMostWorkAsked = 16384;
/// The same for the body of a partly unrolled one, unless a pragma gives the count.
constexpr uint64_t kMostPartialWork = 300;
constexpr uint64_t kMostPartialCopies = 8;

class Unroller {
 public:
  Unroller(Function& function, uint64_t& budget)
      : function_(function), budget_(budget), nest_(function), editor_(function), builder_(function) {
    std::vector<BlockId> blockOfValue(function.valueCount());
    for (uint32_t block = 0; block < function.blockCount(); ++block)
      for (const Inst* const inst : function.blocks[block].insts)
        for (const Operand& result : inst->results())
          if (result.isValue()) blockOfValue[result.id()] = BlockId(block);
    for (uint32_t loop = 0; loop < nest_.loops().size(); ++loop)
      exits_.push_back(findCountedExit(function, nest_, loop, blockOfValue));
    costs_ = estimateLoopCosts(function, nest_, exits_);
    for (const LoopNest::Loop& loop : nest_.loops()) bodies_.push_back(loop.ownBlocks);
  }

  bool run(void (Unroller::*consider)()) {
    for (loop_ = uint32_t(nest_.loops().size()); loop_-- > 0;) {
      (this->*consider)();
      handOnToParent();
    }
    return editor_.finish();
  }

  void considerFully() {
    const std::optional<CountedExit>& exit = exits_[loop_];
    if (!exit || !exit->passes || *exit->passes > kMostWorkAsked) return;
    const uint64_t passes = *exit->passes;
    // The last trip ends at the exit, which may be its very start.
    const uint64_t trips = exit->block == header() && exit->inside != header() ? passes : passes + 1;
    if (trips > 1 && trips * cost().unrolledWork > mostWorkFor(trips)) return;
    if (!spend(passes * cost().instructions)) return;
    unrollFully(*exit);
    cost().instructions *= passes + 1;
    cost().work = cost().unrolledWork *= trips;
  }

  void considerPartly() {
    const LoopHints hints = function_[header()].hints;
    const std::optional<CountedExit>& exit = exits_[loop_];
    const bool isCounted = exit && exit->isWholeCondition;
    std::optional<uint64_t> trips;
    if (isCounted && exit->passes) trips = *exit->passes + (exit->block != header() || exit->inside == header());
    uint64_t copies = hints.unrollCount;
    if (hints.unrolling == Unrolling::Never || hints.unrolling == Unrolling::OnlyFully) return;
    if (copies == 0) {
      if (nest_.loops()[loop_].hasInnerLoop || (!trips && hints.unrolling != Unrolling::Asked)) return;
      copies = std::bit_floor(std::min(kMostPartialCopies, kMostPartialWork / std::max<uint64_t>(cost().work, 1)));
      while (trips && copies > 1 && *trips % copies) copies /= 2;
      if (!trips && !(isCounted && mayLeaveRest(*exit))) return;
    }
    if (copies < 2 || copies * cost().work > kMostWorkAsked || !spend((copies + 1) * cost().instructions)) return;
    function_[header()].hints.unrolling = Unrolling::Never;
    if (trips && *trips % copies == 0) {
      unrollKeepingOneTest(copies, *exit->passes % copies);
    } else if (isCounted && mayLeaveRest(*exit) && uint64_t(std::abs(exit->step)) * copies < 1U << 30) {
      unrollBeforeRest(*exit, copies);
    } else {
      chain(copyBody(copies - 1), header());
    }
    cost().instructions *= copies + 1;
    cost().work *= copies + 1;
  }

 private:
  /// One copy of the loop's blocks. Its edges back to the top lead to its own header until `chain` moves them on.
  struct Trip {
    BlockId header, exit, inside;
    BlockList latches;
  };

  BlockId header() const { return nest_.loops()[loop_].header; }
  LoopCost& cost() { return costs_[loop_]; }

  bool spend(uint64_t instructions) {
    if (instructions > budget_) return false;
    budget_ -= instructions;
    return true;
  }

  uint64_t mostWorkFor(uint64_t trips) {
    const LoopHints& hints = function_[header()].hints;
    if (hints.unrolling == Unrolling::Never || (hints.unrollCount && hints.unrollCount < trips)) return 0;
    if (hints.unrolling != Unrolling::Unasked) return kMostWorkAsked;
    if (cost().indexesPrivateArray) return kMostWorkForArray;
    return cost().indexesLds ? kMostWorkForLds : kMostWorkUnasked;
  }

  void handOnToParent() {
    const uint32_t parent = nest_.loops()[loop_].parent;
    if (parent == LoopNest::kNone) return;
    LoopCost& around = costs_[parent];
    around.instructions += cost().instructions;
    around.work += cost().work;
    around.unrolledWork += cost().work;
    around.isConvergent |= cost().isConvergent;
    std::vector<BlockId>&inner = bodies_[loop_], &outer = bodies_[parent];
    if (inner.size() > outer.size()) inner.swap(outer);
    outer.insert(outer.end(), inner.begin(), inner.end());
    inner = {};
  }

  /// The loop's own blocks, followed by `count` copies of them, which join its body.
  std::vector<Trip> copyBody(uint64_t count) {
    std::vector<BlockId>& body = bodies_[loop_];
    const size_t size = body.size();
    const CountedExit exit = exits_[loop_].value_or(CountedExit{.block = header(), .inside = header()});
    std::vector<Trip> trips = {{header(), exit.block, exit.inside}};
    for (const BlockId block : body)
      if (function_[block].succs.contains(header())) trips[0].latches.push_back(block);
    copyOf_.resize(function_.blockCount(), BlockId::None);
    const auto copyOf = [&](BlockId block) { return copyOf_[index(block)]; };
    while (trips.size() <= count) {
      for (size_t at = 0; at < size; ++at) body.push_back(copyOf_[index(body[at])] = editor_.copyBlock(body[at]));
      for (const BlockId copy : std::span(body).last(size))
        for (BlockId& succ : function_[copy].succs)
          if (copyOf(succ) != BlockId::None) succ = copyOf(succ);
      Trip trip{copyOf(header()), copyOf(exit.block), copyOf(exit.inside)};
      for (const BlockId latch : trips[0].latches) trip.latches.push_back(copyOf(latch));
      function_[trip.header].hints = {};
      trips.push_back(std::move(trip));
    }
    for (size_t at = 0; at < size; ++at) copyOf_[index(body[at])] = BlockId::None;
    return trips;
  }

  /// Leads each trip into the next, and the last to `end`.
  void chain(std::span<const Trip> trips, BlockId end) {
    for (size_t at = 0; at < trips.size(); ++at)
      for (const BlockId latch : trips[at].latches)
        editor_.redirect(latch, trips[at].header, at + 1 < trips.size() ? trips[at + 1].header : end);
  }

  void stayInLoop(const Trip& trip) { editor_.endInJump(trip.exit, trip.inside); }

  void unrollFully(const CountedExit& exit) {
    function_[header()].hints = {};
    const std::vector<Trip> trips = copyBody(*exit.passes);
    for (const Trip& trip : std::span(trips).first(exit.isWholeCondition ? *exit.passes : 0)) stayInLoop(trip);
    editor_.endInJump(trips.back().exit, exit.outside);
    chain(trips, trips.back().header);
    dropUnreachedBlocks(trips[0].header);
  }

  /// The rest of the last trip would otherwise be copied with each loop around this one.
  void dropUnreachedBlocks(BlockId entry) {
    std::vector<BlockId>& body = bodies_[loop_];
    // The entries of `copyOf_` serve as marks for the blocks that have not been reached.
    copyOf_.resize(function_.blockCount(), BlockId::None);
    for (const BlockId block : body) copyOf_[index(block)] = block;
    std::vector<BlockId> reached = {entry};
    copyOf_[index(entry)] = BlockId::None;
    for (size_t at = 0; at < reached.size(); ++at)
      for (const BlockId succ : function_[reached[at]].succs)
        if (std::exchange(copyOf_[index(succ)], BlockId::None) != BlockId::None) reached.push_back(succ);
    for (const BlockId block : body) copyOf_[index(block)] = BlockId::None;
    body = std::move(reached);
  }

  void unrollKeepingOneTest(uint64_t copies, uint64_t tested) {
    const std::vector<Trip> trips = copyBody(copies - 1);
    for (size_t at = 0; at < copies; ++at)
      if (at != tested) stayInLoop(trips[at]);
    chain(trips, header());
  }

  /// Lanes that have different counts would not run the same copies together.
  bool mayLeaveRest(const CountedExit& exit) {
    const IntPredicate relation = withoutSign(exit.predicate);
    const bool approaches = exit.step > 0 ? relation == IntPredicate::Ult || relation == IntPredicate::Ule
                                          : relation == IntPredicate::Ugt || relation == IntPredicate::Uge;
    const std::vector<Inst*>& top = function_[header()].insts;
    const auto mayRunTwice = [](const Inst* inst) { return !hasSideEffects(*inst); };
    return !cost().isConvergent && exit.step && (approaches || relation == IntPredicate::Ne) &&
           exit.block == header() && exit.inside != header() && std::all_of(top.begin(), top.end() - 1, mayRunTwice);
  }

  /// The header asks whether `copies` more trips are certain. If so they run without tests, and if not a copy of the
  /// whole loop takes over.
  void unrollBeforeRest(const CountedExit& exit, uint64_t copies) {
    const std::vector<Trip> trips = copyBody(copies + 1);
    const std::span<const Trip> unrolled = std::span(trips).subspan(1, copies);
    for (const Trip& trip : unrolled) stayInLoop(trip);
    chain(unrolled, header());
    function_[trips.back().header].hints = function_[header()].hints;

    Block& top = function_[header()];
    Inst* const branch = top.insts.back();
    top.insts.pop_back();
    builder_.output = &top.insts;
    builder_.location = branch->location;
    const auto emit = [&](Generic opcode, unsigned dwords, const Operand& a, const Operand& b,
                          IntPredicate relation = {}) {
      Inst* const inst = builder_.append(opcode, integerTypeOf(a), dwords, {a, b});
      inst->setVariant(relation);
      return inst->result();
    };
    const unsigned dwords = exit.tested.dwords;
    const Operand distance = exit.step > 0 ? emit(Generic::Sub, dwords, exit.bound, exit.tested)
                                           : emit(Generic::Sub, dwords, exit.tested, exit.bound);
    const Operand span = constantLike(distance, (copies - 1) * uint64_t(std::abs(exit.step)));
    const Operand isFar = emit(Generic::ICmp, 0, distance, span, IntPredicate::Ugt);
    branch->source(0) = emit(Generic::And, 0, isFar, emit(Generic::ICmp, 0, exit.tested, exit.bound, exit.predicate));
    top.insts.push_back(branch);
    top.succs = {unrolled[0].header, trips.back().header};
    dropUnreachedBlocks(header());
  }

  Function& function_;
  uint64_t& budget_;
  const LoopNest nest_;
  FlowEditor editor_;
  GenericBuilder builder_;
  std::vector<std::optional<CountedExit>> exits_;
  std::vector<LoopCost> costs_;
  std::vector<std::vector<BlockId>> bodies_;  ///< of each loop, with what has become of the inner ones so far
  std::vector<BlockId> copyOf_;               ///< None between uses
  uint32_t loop_ = 0;
};
}  // namespace

bool unrollLoopsFully(Function& function, uint64_t& budget) {
  return LoopNest::hasBackwardEdge(function) && Unroller(function, budget).run(&Unroller::considerFully);
}

bool unrollLoopsPartly(Function& function, uint64_t& budget) {
  return LoopNest::hasBackwardEdge(function) && Unroller(function, budget).run(&Unroller::considerPartly);
}
}  // namespace swell
