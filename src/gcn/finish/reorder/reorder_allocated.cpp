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

bool staysInPlace(const Inst& inst) {
  if (!inst.isHardware() || isGluedToPrevious(inst) || inst.encoding == Encoding::DualFirst) return true;
  const OpInfo& row = info(inst.op());
  return inst.has(InstFlag::Terminator | InstFlag::Pinned) || row.unit == Unit::Control ||
         row.has(Trait::SideEffects | Trait::Terminator | Trait::WritesMode | Trait::IndexedByM0 | Trait::Wait) ||
         inst.is(Op::SGetpcB64);
}

class Reorderer {
 public:
  explicit Reorderer(const Target& target)
      : target_(target), estimator_(target), pairs_(target.hasDualIssue && target.waveSize == 32) {}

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
    uint32_t dependences;
    uint32_t readyAt;  ///< 0 until its dependences have been issued and someone has asked
  };

  void schedule(std::span<Inst*> region) {
    region_ = region;
    first_ = admitted_ = issued_ = 0;
    waiting_ = pairable_ = 0;
    while (issued_ < region.size()) {
      admit();
      const unsigned chosen = choose();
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
    }
  }

  Node& node(unsigned slot) { return nodes_[(first_ + slot) % NearbyDependences::kReach]; }

  void admit() {
    for (; admitted_ < region_.size() && admitted_ - first_ < kWindow; ++admitted_) {
      Inst* const inst = region_[admitted_];
      const unsigned slot = admitted_ - first_;
      node(slot) = {inst, dependences_.add(*inst, info(inst->op())), 0};
      waiting_ |= 1U << slot;
      if (pairs_ && canDualIssue(*inst, target_)) pairable_ |= 1U << slot;
    }
  }

  bool isFree(unsigned slot) {
    return (uint64_t{node(slot).dependences} >> (NearbyDependences::kReach - slot) & waiting_) == 0;
  }

  uint32_t readyAt(unsigned slot) {
    Node& asked = node(slot);
    if (asked.readyAt == 0) asked.readyAt = operandsReadyAt(*asked.inst);
    return info(asked.inst->op()).unit == Unit::Matrix ? std::max(asked.readyAt, matrixFreeAt_) : asked.readyAt;
  }

  uint32_t operandsReadyAt(const Inst& inst) const {
    uint32_t latest = 1;
    const bool isMatrix = info(inst.op()).unit == Unit::Matrix;
    for (const Operand& source : inst.sources()) {
      // A matrix instruction adds to the result of another as soon as the unit is free.
      if (!source.isReg() || (isMatrix && source.reg == inst.result().reg)) continue;
      latest = std::max({latest, resultAt_[number(source.reg)], resultAt_[number(source.reg) + source.dwords - 1]});
    }
    return latest;
  }

  /// The oldest instruction that can start now, or else the one that can start first.
  unsigned choose() {
    unsigned best = 0;
    uint32_t earliest = readyAt(0);
    for (uint32_t others = waiting_ & ~1U; others && earliest > now_; others &= others - 1) {
      const auto slot = static_cast<unsigned>(std::countr_zero(others));
      if (!isFree(slot)) continue;
      if (const uint32_t start = readyAt(slot); start < earliest) {
        earliest = start;
        best = slot;
      }
    }
    return best;
  }

  unsigned findPartner(unsigned chosen) {
    // Sharing a slot is worth a short stall, but not a wait for memory.
    constexpr unsigned kWorthwhileStall = 4;
    for (uint32_t others = pairable_; others; others &= others - 1) {
      const auto slot = static_cast<unsigned>(std::countr_zero(others));
      if (!isFree(slot) || operandsReadyAt(*node(slot).inst) > now_ + kWorthwhileStall) continue;
      if (pairForDualIssue(*node(chosen).inst, *node(slot).inst, target_)) return slot;
    }
    return kWindow;
  }

  void take(unsigned slot) {
    region_[issued_++] = node(slot).inst;
    waiting_ &= ~(1U << slot);
    pairable_ &= ~(1U << slot);
  }

  /// Returns the cycles that the instruction takes to issue.
  unsigned noteResults(const Inst& inst) {
    const EstimatedCycles cycles = estimator_.of(inst);
    for (const Operand& result : inst.results())
      if (result.isReg()) std::fill_n(resultAt_ + number(result.reg), result.dwords, now_ + cycles.result);
    if (const OpInfo& row = info(inst.op()); row.unit == Unit::Matrix)
      matrixFreeAt_ = now_ + estimator_.matrixCycles(inst);
    return cycles.issue;
  }

  const Target& target_;
  const CycleEstimator estimator_;
  const bool pairs_;
  NearbyDependences dependences_;
  uint32_t resultAt_[kRegCount] = {};
  uint32_t now_ = 1, matrixFreeAt_ = 0;

  std::span<Inst*> region_;
  Node nodes_[NearbyDependences::kReach] = {};
  uint32_t first_ = 0, admitted_ = 0, issued_ = 0;  ///< positions in the region; the window starts at `first_`
  uint32_t waiting_ = 0, pairable_ = 0;             ///< a bit for each slot of the window
};
}  // namespace

void reorderAllocatedCode(Function& function, const Target& target) {
  Reorderer reorderer(target);
  for (Block& block : function.blocks) reorderer.run(block);
}
}  // namespace swell
