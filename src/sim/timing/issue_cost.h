#pragma once

#include <cstdint>

#include "sim/step.h"
#include "sim/timing/memory_system.h"

namespace swell::sim {
/// The pipelines of a SIMD. Transcendental and matrix instructions enter theirs through the vector unit.
enum class Pipe : uint8_t { None, Scalar, Vector, Transcendental, Matrix, Lds, VectorMemory };
constexpr unsigned kPipes = 7;

/// What an instruction takes of its wave and its SIMD, each time that it runs.
struct IssueCost {
  Pipe pipe = Pipe::None;
  uint16_t interval = 0;    ///< until its wave can go on
  uint16_t busy = 0;        ///< for which it holds `pipe`
  uint16_t vectorBusy = 0;  ///< for which it holds the vector unit
  uint16_t latency = 0;     ///< of arithmetic
  MemorySystem::VectorAccess access = {};
  uint32_t operations = 0;              ///< as ChipTime counts them, with every lane active
  uint32_t peakOperationsPerCycle = 0;  ///< of a SIMD, at this instruction's type
};

IssueCost costOf(const Step& step, const Target& target);
}  // namespace swell::sim
