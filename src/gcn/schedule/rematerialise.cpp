#include "gcn/schedule/rematerialise.h"

#include <algorithm>

#include "analysis/liveness.h"
#include "ir/effects.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// A fresh copy serves the uses that follow within this many instructions.
constexpr uint32_t kReach = 48;
/// A source that would have to live longer must stand in for this many values.
constexpr unsigned kFewestToShareSource = 3;
constexpr unsigned kLongestChain = 2;
constexpr uint32_t kSpecialLanes = InstFlag::ExecSetup | InstFlag::WholeWave | InstFlag::BundledWithPrevious;

bool isCheap(const Inst& inst) {
  if (!inst.isHardware() || inst.resultCount != 1 || !inst.result().isValue() || inst.result().dwords > 2) return false;
  if (inst.encoding > Encoding::Short || inst.has(kSpecialLanes | InstFlag::Pinned | InstFlag::NeedsDenormals))
    return false;
  const OpInfo& row = info(inst.op());
  if (row.unit != Unit::VectorAlu || row.latency > Latency::Wide || row.has(Trait::TiedResult) ||
      hasEffect(inst, Effect::SideEffects | Effect::Convergent))
    return false;
  return std::ranges::all_of(inst.sources(), [](const Operand& source) {
    return source.isConstant() || (source.isValue() && !source.has(OperandFlag::Fixed | OperandFlag::Tied));
  });
}

class Rematerialiser {
 public:
  Rematerialiser(Function& function, const Liveness& liveness, std::span<const uint32_t> excess)
      : function_(function), liveness_(liveness), excess_(excess), facts_(function.valueCount()) {}

  bool run(unsigned spareDwords) {
    countCrowdedPoints();
    for (uint32_t block = 0; block < function_.blockCount(); ++block) survey(block);
    if (!choose(spareDwords)) return false;
    for (uint32_t block = 0; block < function_.blockCount(); ++block) copyToUses(block);
    removeUnused();
    return true;
  }

 private:
  struct Facts {
    Inst* cheapDefinition = nullptr;
    uint32_t block = 0;
    float price = 0;  ///< the copies that it would need, weighted by loop depth
    uint32_t uses = 0;
    uint32_t sharers = 0;  ///< the candidates that are computed from it
    uint32_t freshBlock = 0, freshPoint = 0;
    ValueId fresh = ValueId::None;
    bool mustStay = false, isChosen = false, isCopied = false;
  };

  void countCrowdedPoints() {
    crowdedBefore_.assign(1, 0);
    for (uint32_t block = 0; block < function_.blockCount(); ++block)
      for (uint32_t point = liveness_.entryPoint(block); point <= liveness_.exitPoint(block); ++point)
        crowdedBefore_.push_back(crowdedBefore_.back() + (excess_[block] != 0));
  }

  uint32_t crowdedPointsOf(uint32_t value) const {
    uint32_t points = 0;
    for (const Segment& segment : liveness_.segments(liveness_.dwordIndex(value)))
      points += crowdedBefore_[segment.end] - crowdedBefore_[segment.start];
    return points;
  }

  /// Notes a use, and returns whether it needs a fresh copy.
  static bool isOutOfReach(Facts& used, uint32_t block, uint32_t point) {
    const bool isFar = used.freshBlock != block || point - used.freshPoint > kReach;
    used.freshBlock = block;
    used.freshPoint = point;
    return isFar;
  }

  /// After a loop that lanes leave one by one, its scalars are no longer what each lane saw.
  bool leavesLoop(uint32_t from, uint32_t to) const {
    const uint32_t loop = liveness_.loops().innermost(from);
    return loop != kNoBlock && to > liveness_.loops().last(loop);
  }

  void survey(uint32_t block) {
    const auto frequency = float(1U << 3 * std::min(liveness_.loops().depth(block), 8U));
    uint32_t point = liveness_.entryPoint(block);
    for (Inst* inst : function_.blocks[block].insts) {
      ++point;
      for (const Operand& source : inst->sources()) {
        if (!source.isValue()) continue;
        Facts& used = facts_[source.id()];
        ++used.uses;
        used.mustStay |= inst->is(Pseudo::Phi) || inst->has(kSpecialLanes) || isTerminator(*inst);
        if (!used.cheapDefinition) continue;
        used.mustStay |= leavesLoop(used.block, block);
        if (isOutOfReach(used, block, point)) used.price += frequency;
      }
      if (!isCheap(*inst) || !function_.isVector(inst->result())) continue;
      Facts& defined = facts_[inst->result().id()];
      defined.cheapDefinition = inst;
      defined.block = defined.freshBlock = block;
      defined.freshPoint = point;
    }
  }

  /// A step on the way to one value, which is copied along with it.
  bool isLink(const Operand& source, unsigned depth) const {
    const Facts& facts = facts_[source.id()];
    return depth + 1 < kLongestChain && facts.cheapDefinition && facts.uses == 1 && !facts.mustStay && facts.price == 0;
  }

  /// Visits the vector values that a copy of `inst` and its links reads, and returns the number of instructions.
  template <class Visit>
  unsigned forEachInput(const Inst& inst, Visit&& visit, unsigned depth = 0) const {
    unsigned length = 1;
    for (const Operand& source : inst.sources()) {
      if (!source.isValue() || !function_.isVector(source)) continue;
      if (isLink(source, depth)) {
        length += forEachInput(*facts_[source.id()].cheapDefinition, visit, depth + 1);
      } else {
        visit(source);
      }
    }
    return length;
  }

  bool isLiveAsLongAs(const Operand& input, uint32_t value) const {
    const std::span<const Segment> segments = liveness_.segments(liveness_.dwordIndex(value));
    return liveness_.isLiveAt(liveness_.dwordIndex(input.id(), input.first), segments.back().end - 1);
  }

  bool choose(unsigned spareDwords) {
    struct Candidate {
      float price;
      uint32_t value;
    };
    std::vector<Candidate> candidates;
    for (uint32_t value = 0; value < facts_.size(); ++value) {
      const Facts& facts = facts_[value];
      if (!facts.cheapDefinition || facts.mustStay || facts.price == 0) continue;
      const uint32_t crowded = crowdedPointsOf(value);
      if (crowded <= kReach) continue;
      const unsigned length =
          forEachInput(*facts.cheapDefinition, [&](const Operand& input) { ++facts_[input.id()].sharers; });
      candidates.push_back({facts.price * float(length) / float(crowded), value});
    }
    std::ranges::sort(candidates, {}, [](const Candidate& each) { return std::pair(each.price, each.value); });

    const uint32_t wanted = *std::ranges::max_element(excess_) + spareDwords;
    uint32_t freed = 0;
    for (size_t at = 0; at < candidates.size() && freed < wanted; ++at) {
      const uint32_t value = candidates[at].value;
      Facts& facts = facts_[value];
      // The inputs of what is chosen stay as they are, so that its copies can read them.
      bool pays = !facts.mustStay && facts.sharers < kFewestToShareSource;
      forEachInput(*facts.cheapDefinition, [&](const Operand& input) {
        pays &= !facts_[input.id()].isChosen &&
                (facts_[input.id()].sharers >= kFewestToShareSource || isLiveAsLongAs(input, value));
      });
      if (!pays) continue;
      facts.isChosen = true;
      forEachInput(*facts.cheapDefinition, [&](const Operand& input) { facts_[input.id()].mustStay = true; });
      freed += function_.values[value].dwords;
    }
    return freed != 0;
  }

  ValueId copy(uint32_t value, uint32_t location, unsigned depth = 0) {
    const Inst& model = *facts_[value].cheapDefinition;
    facts_[value].isCopied = true;
    Operand result = model.result();
    result.bits = function_.addValue(result.dwords, function_.values[value].bank).bits;
    Inst* const copied = function_.createLike(model, {&result, 1}, model.sources());
    copied->location = location;
    for (Operand& source : copied->sources())
      if (source.isValue() && function_.isVector(source) && isLink(source, depth))
        source.bits = index(copy(source.id(), location, depth + 1));
    out_.push_back(copied);
    return result.value();
  }

  void copyToUses(uint32_t block) {
    std::vector<Inst*>& insts = function_.blocks[block].insts;
    uint32_t point = liveness_.entryPoint(block);
    out_.clear();
    for (Inst* inst : insts) {
      ++point;
      for (Operand& source : inst->sources()) {
        if (!source.isValue() || !facts_[source.id()].isChosen) continue;
        Facts& used = facts_[source.id()];
        if (isOutOfReach(used, block, point)) used.fresh = copy(source.id(), inst->location);
        source.bits = index(used.fresh);
      }
      out_.push_back(inst);
      if (inst->resultCount != 1 || !inst->result().isValue() || !facts_[inst->result().id()].isChosen) continue;
      Facts& defined = facts_[inst->result().id()];
      defined.fresh = inst->result().value();
      defined.freshBlock = block;
      defined.freshPoint = point;
    }
    insts = out_;
  }

  void removeUnused() {
    std::vector<bool> isRead(function_.valueCount());
    for (uint32_t block = function_.blockCount(); block-- > 0;) {
      std::vector<Inst*>& insts = function_.blocks[block].insts;
      for (size_t at = insts.size(); at-- > 0;) {
        const Inst& inst = *insts[at];
        const uint32_t value = inst.resultCount == 1 && inst.result().isValue() ? inst.result().id() : ~0U;
        if (value < facts_.size() && facts_[value].isCopied && !isRead[value]) {
          insts[at] = function_.values[value].definition = nullptr;
          continue;
        }
        for (const Operand& source : inst.sources())
          if (source.isValue()) isRead[source.id()] = true;
      }
      std::erase(insts, nullptr);
    }
  }

  Function& function_;
  const Liveness& liveness_;
  const std::span<const uint32_t> excess_;
  std::vector<Facts> facts_;             ///< for each value that was there at the start
  std::vector<uint32_t> crowdedBefore_;  ///< for each point, how many earlier ones lie in blocks with an excess
  std::vector<Inst*> out_;
};
}  // namespace

bool rematerialise(Function& function, const Liveness& liveness, std::span<const uint32_t> excess,
                   unsigned spareDwords) {
  return Rematerialiser(function, liveness, excess).run(spareDwords);
}
}  // namespace swell
