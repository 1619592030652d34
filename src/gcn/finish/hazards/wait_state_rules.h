#pragma once

#include <cstdint>

#include "ir/inst.h"
#include "isa/op_info.h"
#include "support/small_vector.h"

// Which instructions of gfx8 and gfx9 must lie how far apart.
namespace swell {
/// What an instruction has done that a later one may have to wait for.
struct Hazard {
  enum class Cause : uint8_t {
    LoadedVgpr,
    WroteVgpr,  ///< the vector ALU did, as with the next four
    WroteTranscendental,
    WrotePartOfVgpr,
    WroteDotProduct,
    WroteSgpr,
    WroteMatrix,
    WroteAccumulator,  ///< by v_accvgpr_write, where accumulator registers have a file of their own
    HidVgprWrite,      ///< so that a memory access no longer waits for that write by itself
    ReadMatrixAddend,
    ReadWideStoreData,
    WroteM0,
    SetHardwareRegister,  ///< `reg` is its number
  };
  Cause cause = Cause::WroteVgpr;
  uint8_t dwords = 0;
  Reg reg = Reg::None;
  Op op = Op::None;      ///< where the wait depends on it
  uint8_t lifetime = 0;  ///< the most wait states that any instruction needs after it
  uint8_t age = 0;       ///< the wait states since

  bool crossedEdge = false;
  uint8_t passes = 0;  ///< of a matrix instruction

  bool isSameAs(const Hazard& other) const {
    return reg == other.reg && cause == other.cause && dwords == other.dwords && op == other.op &&
           lifetime == other.lifetime;
  }
};
using Hazards = SmallVector<Hazard, 8>;

/// Appends the hazards that a hardware instruction, or inline assembly, leaves behind.
void addHazards(const Inst& inst, const Target& target, Hazards& hazards);

/// The wait states that must lie between the cause of `hazard` and the hardware instruction `inst`.
unsigned waitStatesNeeded(const Hazard& hazard, const Inst& inst, const Target& target);
}  // namespace swell
