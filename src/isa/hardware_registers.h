#pragma once

#include <cstdint>

#include "target/target.h"

namespace swell {
/// What s_getreg and s_setreg reach by a number, which differs by generation.
enum class HardwareRegister : uint8_t {
  Other,
  Mode,
  Status,
  StatusWithScc,
  TrapStatus,
  WavePlace,  ///< on its SIMD and its compute unit
  ChipPlace,  ///< which die, queue and workgroup
  MemoryBases,
  FlatScratchLow,
  FlatScratchHigh,
  CyclesLow,
  CyclesHigh,
};

HardwareRegister hardwareRegisterNumbered(unsigned id, const Target& target);
}  // namespace swell
