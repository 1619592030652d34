#include "gcn/regalloc/choose_accumulators.h"

#include <algorithm>

#include "gcn/regalloc/webs.h"
#include "ir/copied_pieces.h"
#include "ir/effects.h"
#include "isa/op_info.h"

namespace swell::regalloc {
namespace {
/// VGPRs left free for the copies out of accumulators, and for the gaps between tuples.
constexpr unsigned kVgprMargin = 8;
/// The spiller moves a dword out and in again, and then keeps it while it is busy. What needs more is left to it.
constexpr float kMostCopiesOfDword = 2.5F;
/// A copy out of an accumulator serves the uses that follow within this many instructions.
constexpr size_t kCopyReach = 16;

bool takesAnyBank(const Inst& inst) { return isCopyLike(inst) || inst.is(Pseudo::Phi) || inst.is(Pseudo::ImplicitDef); }

/// An instruction with several data operands needs them all in one file, so those stay in VGPRs.
bool takesAccumulator(const Inst& inst, const Operand& operand, const Target& target) {
  if (!inst.isHardware() || inst.has(InstFlag::WholeWave)) return false;
  const OpInfo& row = info(inst.op());
  if (row.unit != Unit::Matrix && target.hasSeparateAgprs()) return false;
  if (row.unit != Unit::Matrix &&
      (row.has(Trait::Atomic | Trait::TiedResult) || !row.accessesMemory() || inst.mods.tfe))
    return false;
  const ptrdiff_t at = &operand - inst.operands().data();
  if (at < inst.resultCount) return at == 0 && row.results[0].takes(Accepts::Agpr);
  if (row.has(Trait::TwoAddresses) || at - inst.resultCount >= row.sourceCount) return false;
  return row.sources[at - inst.resultCount].takes(Accepts::Agpr | Accepts::Tied);
}

bool needsAccumulators(const Inst& inst, const Target& target) {
  return target.hasSeparateAgprs() && inst.isHardware() && info(inst.op()).unit == Unit::Matrix;
}

bool isMovable(const Web& web) {
  return web.bank == Bank::Vector && web.role.fixed == Reg::None && !web.role.isWholeWave;
}

class Chooser {
 public:
  Chooser(Allocation& allocation, const Liveness& liveness, std::vector<uint32_t> pressure)
      : allocation_(allocation),
        function_(allocation.function),
        liveness_(liveness),
        webs_(allocation, liveness, gatherConstraints(allocation, liveness)),
        vectorPressure_(std::move(pressure)),
        accumulatorPressure_(pressureAtPoints(allocation, liveness, Bank::Accumulator)),
        merits_(function_.valueCount()) {}

  bool run() {
    weigh();
    if (!(allocation_.target.hasSeparateAgprs() ? chooseRequired() : choose())) return false;
    allocation_.hasAccumulators = true;
    for (Block& block : function_.blocks)
      for (Inst* inst : block.insts) moveResults(*inst);
    for (Block& block : function_.blocks) copyWhereNeeded(block);
    return true;
  }

 private:
  struct Merit {
    float copies = 0;     ///< that it would need in accumulators, weighted by loop depth
    float frequency = 0;  ///< of its busiest block
    bool isUsable = false, isChosen = false;
  };
  Merit& meritOf(const Operand& value) { return merits_[webs_.memberOf(value.id()).web]; }

  void weigh() {
    for (uint32_t block = 0; block < function_.blockCount(); ++block) {
      const auto frequency = float(1U << 4 * std::min(liveness_.loops().depth(block), 6U));
      for (const Inst* inst : function_.blocks[block].insts) {
        if (takesAnyBank(*inst)) continue;
        for (const Operand& operand : inst->operands()) {
          if (!operand.isValue()) continue;
          meritOf(operand).frequency = std::max(meritOf(operand).frequency, frequency);
          if (takesAccumulator(*inst, operand, allocation_.target)) {
            meritOf(operand).isUsable = true;
          } else {
            meritOf(operand).copies += frequency * float(operand.dwords);
          }
        }
      }
    }
  }

  template <class Visit>
  void forEachPoint(const Web& web, Visit&& visit) const {
    for (unsigned column = 0; column < web.width; ++column)
      for (const Segment& segment : webs_.segments(web, column))
        for (uint32_t point = segment.start; point < segment.end; ++point) visit(point);
  }

  bool choose() {
    struct Candidate {
      float price;
      uint32_t web;
    };
    std::vector<Candidate> candidates;
    for (const uint32_t id : webs_.inOrder()) {
      const Web& web = webs_[id];
      if (!merits_[id].isUsable || !isMovable(web)) continue;
      if (merits_[id].copies > kMostCopiesOfDword * merits_[id].frequency * float(web.width)) continue;
      uint32_t area = 1;
      for (unsigned column = 0; column < web.width; ++column)
        for (const Segment& segment : webs_.segments(web, column)) area += segment.end - segment.start;
      // A copy or two outside the loops is nothing against a web's whole life.
      candidates.push_back({(merits_[id].copies + float(web.width)) / float(area), id});
    }
    std::sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
      return a.price != b.price ? a.price < b.price : a.web < b.web;
    });

    const unsigned room = allocation_.budget.agprs, goal = allocation_.budget.vgprs - kVgprMargin;
    bool hasChosen = false;
    for (const Candidate& candidate : candidates) {
      const Web& web = webs_[candidate.web];
      uint32_t mostVectors = 0, mostAccumulators = 0;
      forEachPoint(web, [&](uint32_t point) {
        mostVectors = std::max(mostVectors, vectorPressure_[point]);
        mostAccumulators = std::max(mostAccumulators, accumulatorPressure_[point]);
      });
      if (mostVectors <= goal || mostAccumulators + web.width > room) continue;
      forEachPoint(web, [&](uint32_t point) {
        vectorPressure_[point] -= vectorPressure_[point] > 0;
        ++accumulatorPressure_[point];
      });
      merits_[candidate.web].isChosen = hasChosen = true;
    }
    return hasChosen;
  }

  bool goesToAccumulators(const Inst& inst, const Operand& result) {
    if (needsAccumulators(inst, allocation_.target)) return true;
    return meritOf(result).isChosen && (takesAnyBank(inst) || takesAccumulator(inst, result, allocation_.target));
  }

  /// Takes the webs of the sums that can be nowhere else, whatever they cost. False if there are none.
  bool chooseRequired() {
    bool hasAny = false;
    for (const Block& block : function_.blocks)
      for (const Inst* inst : block.insts) {
        if (!needsAccumulators(*inst, allocation_.target)) continue;
        hasAny = true;
        for (const Operand& sum : {inst->result(), inst->source(kMatrixAddend)})
          if (sum.isValue() && isMovable(webs_[webs_.memberOf(sum.id()).web])) meritOf(sum).isChosen = true;
      }
    return hasAny;
  }

  void moveResults(const Inst& inst) {
    for (const Operand& result : inst.results())
      if (result.isValue() && goesToAccumulators(inst, result)) function_[result.value()].bank = Bank::Accumulator;
    for (const Operand& source : inst.sources()) {
      if (!source.isValue() || !source.has(OperandFlag::Tied)) continue;
      const Operand& result = inst.result(tiedResultOf(inst, source));
      if (result.isValue()) function_[source.value()].bank = allocation_.bankOfValue(result);
    }
  }

  /// The bank that a source in a vector or an accumulator register must be in.
  Bank requiredBank(const Inst& inst, const Operand& source) const {
    const Bank bank = allocation_.bankOfValue(source);
    if (!inst.isHardware()) return webs_[webs_.memberOf(source.id()).web].bank;
    const OpInfo& row = info(inst.op());
    if (row.unit == Unit::Matrix && !row.has(Trait::Sparse) && &source == &inst.source(kMatrixAddend))
      return allocation_.bankOfValue(inst.result());
    return source.has(OperandFlag::Tied) || takesAccumulator(inst, source, allocation_.target)
               ? bank
               : webs_[webs_.memberOf(source.id()).web].bank;
  }

  Operand copyOf(const Operand& source, Bank bank, const Inst& user, std::vector<Inst*>& out) {
    const Operand part = Operand::ofValue(source.value(), source.dwords).part(source.first, source.dwords);
    for (size_t at = out.size(); at-- > 0 && out.size() - at <= kCopyReach;) {
      const Inst& earlier = *out[at];
      if (writesExec(earlier)) break;
      if (earlier.is(Pseudo::Copy) && earlier.source(0) == part && earlier.result().isValue() &&
          earlier.result().id() >= merits_.size() && allocation_.bankOfValue(earlier.result()) == bank)
        return earlier.result();
    }
    const Operand copy = allocation_.addValue(source.dwords, bank);
    out.push_back(function_.create(Pseudo::Copy, {copy}, {part}));
    out.back()->location = user.location;
    return copy;
  }

  void copyWhereNeeded(Block& block) {
    std::vector<Inst*> out;
    out.reserve(block.insts.size());
    for (Inst* inst : block.insts) {
      for (Operand& source : inst->sources()) {
        if (takesAnyBank(*inst) || !source.isValue() || !function_.isVector(source)) continue;
        const Bank bank = requiredBank(*inst, source);
        if (bank == allocation_.bankOfValue(source)) continue;
        source.bits = copyOf(source, bank, *inst, out).bits;
        source.first = 0;
      }
      out.push_back(inst);
    }
    block.insts.swap(out);
  }

  Allocation& allocation_;
  Function& function_;
  const Liveness& liveness_;
  const Webs webs_;
  std::vector<uint32_t> vectorPressure_, accumulatorPressure_;
  std::vector<Merit> merits_;  ///< for each web
};
}  // namespace

bool chooseAccumulators(Allocation& allocation, const Liveness& liveness, uint32_t peakVgprs) {
  if (allocation.target.hasSeparateAgprs()) {
    const auto needsThem = [&](const Inst* inst) { return needsAccumulators(*inst, allocation.target); };
    const auto hasAny = [&](const Block& block) { return std::ranges::any_of(block.insts, needsThem); };
    return std::ranges::any_of(allocation.function.blocks, hasAny) && Chooser(allocation, liveness, {}).run();
  }
  if (!allocation.budget.agprs || peakVgprs <= allocation.budget.vgprs - kVgprMargin) return false;
  return Chooser(allocation, liveness, pressureAtPoints(allocation, liveness, Bank::Vector)).run();
}
}  // namespace swell::regalloc
