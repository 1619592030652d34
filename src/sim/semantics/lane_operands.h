#pragma once

#include "sim/semantics/lane_operation.h"

namespace swell::sim {
/// Runs a step's lane operations with any modifiers and in any mode.
Handler evaluatingHandler(const Step& step);

/// The register that takes the flags of a vector instruction, or None.
inline Reg maskResultOf(const MachineInst& inst, const LaneOperation& operation) {
  const unsigned place = operation.result != LaneType::Bit;
  const bool isWritten = place < inst.resultCount && inst.results[place].kind == MachineOperand::Kind::Register;
  return isWritten ? inst.results[place].reg : Reg::None;
}

/// Fills `to` with the lanes of `from` that the instruction's DPP control names, and returns which lanes may write.
uint64_t permuteByDpp(const Wave& wave, const MachineInst& inst, const Row& from, Row& to);
}  // namespace swell::sim
