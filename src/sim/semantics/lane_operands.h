#pragma once

#include "sim/semantics/lane_operation.h"

namespace swell::sim {
/// One instruction, or one half of a pair, between reading its sources and writing its results.
class LaneEvaluation {
 public:
  /// Reads the sources, with their modifiers, and computes the results. It changes no register.
  LaneEvaluation(const Wave& wave, const MachineInst& inst, const LaneOperation& operation);
  void commit(Wave& wave) const;

 private:
  void readSource(const Wave& wave, unsigned index);
  void applyModifiers(unsigned index, unsigned count);
  void compute();
  void finishFloatResult();
  void writeVector(Wave& wave) const;
  void writeFlags(Wave& wave) const;

  const MachineInst& inst_;
  const LaneOperation& operation_;
  const OpInfo& info_;
  const Target& target_;
  uint64_t active_;
  Lanes lanes_;
  Row low_[kMaxLaneSources], high_[kMaxLaneSources];
};

/// Fills `to` with the lanes of `from` that the instruction's DPP control names, and returns which lanes may write.
uint64_t permuteByDpp(const Wave& wave, const MachineInst& inst, const Row& from, Row& to);
}  // namespace swell::sim
