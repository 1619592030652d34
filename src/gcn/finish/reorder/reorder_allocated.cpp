// Issues the instructions of a short window against a model of the clock: the oldest that can start, or else the one
// that can start first. The model has the handovers between pipelines, which suggest two more rules. The scalar unit
// waits for every SGPR that the vector unit is writing, so scalar work goes before such a write. And where an access
// waits for all vector results, no vector work passes it, since that would only put it off.
#include "gcn/finish/reorder/reorder_allocated.h"

#include <algorithm>
#include <bit>

#include "gcn/finish/insertions.h"
#include "gcn/finish/reorder/dual_issue.h"
#include "gcn/finish/reorder/nearby_dependences.h"
#include "ir/estimated_cycles.h"

namespace swell {
namespace {
/// One less than the reach of the dependences, which lose their oldest bit when an instruction both reads and writes.
constexpr unsigned kWindow = NearbyDependences::kReach - 1;
/// An access that must wait longer than this waits for memory, and other work should go first.
constexpr unsigned kLongestHandover = 64;

bool staysInPlace(const Inst& inst) {
  if (!inst.isHardware() || isGluedToPrevious(inst) || inst.encoding == Encoding::DualFirst) return true;
  const OpInfo& row = info(inst.op());
  return inst.has(InstFlag::Terminator | InstFlag::Pinned) || row.unit == Unit::Control ||
         row.has(Trait::SideEffects | Trait::Terminator | Trait::WritesMode | Trait::IndexedByM0 | Trait::Wait) ||
         inst.is(Op::SGetpcB64);
}

bool isOnScalarUnit(const OpInfo& row) { return row.unit == Unit::ScalarAlu || row.unit == Unit::ScalarMemory; }
bool isAccessByLanes(const OpInfo& row) { return row.unit == Unit::Lds || row.unit == Unit::VectorMemory; }

bool handsOverSgpr(const Inst& inst, const OpInfo& row) {
  if (!row.isVectorAlu() || inst.resultCount == 0) return false;
  const Operand& flag = inst.result(inst.resultCount > 1 && !isScalar(inst.result().reg));
  return flag.isReg() && isScalar(flag.reg) && flag.reg != Reg::Null;
}

class Reorderer {
 public:
  explicit Reorderer(const Target& target)
      : target_(target),
        estimator_(target),
        handovers_(estimator_.handovers()),
        pairs_(target.hasDualIssue && target.waveSize == 32) {}

  void run(Block& block) {
    std::vector<Inst*>& insts = block.insts;
    for (size_t start = 0; start < insts.size();) {
      size_t end = start;
      while (end < insts.size() && !staysInPlace(*insts[end])) ++end;
      // The head of a bundle stays with it.
      if (end > start && end < insts.size() && isGluedToPrevious(*insts[end])) --end;
      if (end > start) schedule({insts.data() + start, end - start});
      start = end + 1;
    }
  }

 private:
  struct Node {
    Inst* inst;
    const OpInfo* row;
    uint32_t dependences;
    uint32_t readyAt;  ///< 0 until its dependences have been issued and someone has asked
  };

  void schedule(std::span<Inst*> region) {
    region_ = region;
    first_ = admitted_ = issued_ = 0;
    waiting_ = pairable_ = scalars_ = 0;
    while (issued_ < region.size()) {
      admit();
      const unsigned chosen = withScalarsFirst(choose());
      const bool isPairable = pairable_ >> chosen & 1;
      now_ = std::max(now_, readyAt(chosen));
      take(chosen);
      const unsigned partner = isPairable ? findPartner(chosen) : kWindow;
      if (partner < kWindow) {
        now_ = std::max(now_, readyAt(partner));
        take(partner);
        noteResults(*node(partner).inst);
        if (region[issued_ - 1]->encoding == Encoding::DualFirst) std::swap(region[issued_ - 1], region[issued_ - 2]);
      }
      now_ += noteResults(*node(chosen).inst);
      const unsigned done = waiting_ ? static_cast<unsigned>(std::countr_zero(waiting_)) : admitted_ - first_;
      first_ += done;
      waiting_ >>= done;
      pairable_ >>= done;
      scalars_ >>= done;
    }
  }

  Node& node(unsigned slot) { return nodes_[(first_ + slot) % NearbyDependences::kReach]; }

  void admit() {
    for (; admitted_ < region_.size() && admitted_ - first_ < kWindow; ++admitted_) {
      Inst* const inst = region_[admitted_];
      const unsigned slot = admitted_ - first_;
      const OpInfo& row = info(inst->op());
      node(slot) = {inst, &row, dependences_.add(*inst, row), 0};
      waiting_ |= 1U << slot;
      if (row.isScalarAlu()) scalars_ |= 1U << slot;
      if (pairs_ && canDualIssue(*inst, target_)) pairable_ |= 1U << slot;
    }
  }

  bool isFree(unsigned slot) {
    return (uint64_t{node(slot).dependences} >> (NearbyDependences::kReach - slot) & waiting_) == 0;
  }

  uint32_t readyAt(unsigned slot) {
    Node& asked = node(slot);
    if (asked.readyAt == 0) asked.readyAt = operandsReadyAt(*asked.inst, *asked.row);
    return std::max(asked.readyAt, unitReadyAt_[unsigned(asked.row->unit)]);
  }

  uint32_t operandsReadyAt(const Inst& inst, const OpInfo& row) const {
    uint32_t latest = 1;
    const bool isMatrix = row.unit == Unit::Matrix;
    const unsigned vectorLead = isAccessByLanes(row) ? handovers_.vectorToMemory : estimator_.leadOf(inst);
    const unsigned scalarLead = isOnScalarUnit(row) ? 0 : handovers_.scalarToVector;
    for (const Operand& source : inst.sources()) {
      // A matrix instruction adds to the result of another as soon as the unit is free.
      if (!source.isReg() || (isMatrix && source.reg == inst.result().reg)) continue;
      const uint32_t made = std::max(resultAt_[number(source.reg)], resultAt_[number(source.reg) + source.dwords - 1]);
      const bool isFromScalarUnit = isScalar(source.reg) && !isFromVectorUnit_[number(source.reg)];
      latest = std::max(latest, made + (isFromScalarUnit ? scalarLead : isScalar(source.reg) ? 0 : vectorLead));
    }
    return latest;
  }

  /// The oldest instruction that can start now, or else the one that can start first.
  unsigned choose() {
    unsigned best = 0;
    uint32_t earliest = readyAt(0);
    const bool awaitsAll =
        handovers_.memoryAwaitsAllVgprs && isAccessByLanes(*node(0).row) && earliest <= now_ + kLongestHandover;
    for (uint32_t others = (awaitsAll ? scalars_ : waiting_) & ~1U; others && earliest > now_; others &= others - 1) {
      const auto slot = static_cast<unsigned>(std::countr_zero(others));
      if (!isFree(slot)) continue;
      if (const uint32_t start = readyAt(slot); start < earliest) {
        earliest = start;
        best = slot;
      }
    }
    return best;
  }

  unsigned withScalarsFirst(unsigned chosen) {
    if (!scalars_ || unitReadyAt_[unsigned(Unit::ScalarAlu)] > now_ ||
        !handsOverSgpr(*node(chosen).inst, *node(chosen).row))
      return chosen;
    for (uint32_t others = scalars_; others; others &= others - 1) {
      const auto slot = static_cast<unsigned>(std::countr_zero(others));
      if (isFree(slot) && readyAt(slot) <= now_ + 1) return slot;
    }
    return chosen;
  }

  unsigned findPartner(unsigned chosen) {
    // Sharing a slot is worth a short stall, but not a wait for memory.
    constexpr unsigned kWorthwhileStall = 4;
    for (uint32_t others = pairable_; others; others &= others - 1) {
      const auto slot = static_cast<unsigned>(std::countr_zero(others));
      if (!isFree(slot) || operandsReadyAt(*node(slot).inst, *node(slot).row) > now_ + kWorthwhileStall) continue;
      if (pairForDualIssue(*node(chosen).inst, *node(slot).inst, target_)) return slot;
    }
    return kWindow;
  }

  void take(unsigned slot) {
    region_[issued_++] = node(slot).inst;
    waiting_ &= ~(1U << slot);
    pairable_ &= ~(1U << slot);
    scalars_ &= ~(1U << slot);
  }

  /// Returns the cycles that the instruction takes to issue.
  unsigned noteResults(const Inst& inst) {
    const EstimatedCycles cycles = estimator_.of(inst);
    const OpInfo& row = info(inst.op());
    const uint32_t done = now_ + cycles.result;
    for (const Operand& result : inst.results()) {
      if (!result.isReg()) continue;
      std::fill_n(resultAt_ + number(result.reg), result.dwords, done);
      isFromVectorUnit_[number(result.reg)] = row.isVectorAlu();
    }
    if (row.unit == Unit::Matrix) holdBack(Unit::Matrix, now_ + estimator_.matrixCycles(inst));
    if (handsOverSgpr(inst, row))
      for (const Unit unit : {Unit::ScalarAlu, Unit::ScalarMemory})
        holdBack(unit, now_ + cycles.issue + handovers_.vectorToScalar);
    if (row.isVectorAlu() && handovers_.memoryAwaitsAllVgprs)
      for (const Unit unit : {Unit::Lds, Unit::VectorMemory}) holdBack(unit, done + handovers_.vectorToMemory);
    return cycles.issue;
  }

  void holdBack(Unit unit, uint32_t until) {
    unitReadyAt_[unsigned(unit)] = std::max(unitReadyAt_[unsigned(unit)], until);
  }

  const Target& target_;
  const CycleEstimator estimator_;
  const Handovers handovers_;
  const bool pairs_;
  NearbyDependences dependences_;
  uint32_t resultAt_[kRegCount] = {};
  bool isFromVectorUnit_[kRegCount] = {};
  uint32_t now_ = 1, unitReadyAt_[unsigned(Unit::Export) + 1] = {};

  std::span<Inst*> region_;
  Node nodes_[NearbyDependences::kReach] = {};
  uint32_t first_ = 0, admitted_ = 0, issued_ = 0;     ///< positions in the region; the window starts at `first_`
  uint32_t waiting_ = 0, pairable_ = 0, scalars_ = 0;  ///< a bit for each slot of the window
};
}  // namespace

void reorderAllocatedCode(Function& function, const Target& target) {
  Reorderer reorderer(target);
  for (Block& block : function.blocks) reorderer.run(block);
}
}  // namespace swell
