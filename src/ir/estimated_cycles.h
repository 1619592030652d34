#pragma once

#include <cstdint>

#include "ir/inst.h"
#include "isa/chip_quirks.h"
#include "isa/op_info.h"
#include "target/timing.h"

namespace swell {
/// What the schedulers assume of an instruction, in cycles of one wave that has its SIMD to itself.
struct EstimatedCycles {
  uint16_t issue = 0;   ///< until the next instruction can start
  uint16_t result = 0;  ///< until one that reads the result can start with no stall and no s_nop
};

/// Nothing for a pseudo instruction.
class CycleEstimator {
 public:
  explicit CycleEstimator(const Target& target) : target_(&target) {}

  EstimatedCycles of(const Inst& inst) const {
    if (!inst.isHardware()) return {};
    const OpInfo& row = info(inst.op());
    const Cycles ofClass = (*target_->timing)[row.latency].scheduled;
    EstimatedCycles cycles{ofClass.busy, ofClass.latency};
    if (row.unit == Unit::Matrix) {
      cycles.result = static_cast<uint16_t>(cycles.result + matrixCycles(inst));
    } else if (row.unit == Unit::VectorAlu && target_->overlapsVectorWork) {
      cycles.result = static_cast<uint16_t>(cycles.result + waitStatesAfter(inst, row) * kWaitStateCycles);
    }
    return cycles;
  }
  /// How much sooner than other vector instructions this one needs its VGPRs.
  unsigned leadOf(const Inst& inst) const {
    constexpr unsigned kWaitStatesBeforeDpp = 2;
    const bool isDpp = inst.encoding >= Encoding::Dpp16 && inst.encoding <= Encoding::LongDpp8;
    if (!isDpp) return 0;
    // Before allocation, an old value that is the source as well stands for a copy.
    const bool needsCopy = inst.sourceCount > 1 && inst.source(0).isValue() && inst.source(0) == inst.source(1);
    return (target_->needsWaitStates ? kWaitStatesBeforeDpp * kWaitStateCycles : 0) +
           (needsCopy && inst.is(Op::VMovB32) ? (*target_->timing)[Latency::FullRate].scheduled.latency : 0);
  }
  const Handovers& handovers() const { return target_->timing->handovers; }
  /// How long a matrix instruction keeps the next one from starting.
  unsigned matrixCycles(const Inst& inst) const {
    return matrixPasses(inst.op(), inst.mods.matrix, *target_) * kCyclesPerMatrixPass;
  }

 private:
  static constexpr unsigned kWaitStateCycles = 4;

  static unsigned waitStatesAfter(const Inst& inst, const OpInfo& row) {
    if (row.has(Trait::Dot)) return 3;
    if (row.has(Trait::Compare) || row.resultCount == 2 || !row.results[0].takes(Accepts::Vgpr | Accepts::Agpr))
      return 2;
    return row.has(Trait::Packed | Trait::Transcendental) || inst.encoding == Encoding::Sdwa;
  }

  const Target* target_;
};
}  // namespace swell
