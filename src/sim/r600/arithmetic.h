#pragma once

#include <array>
#include <cstdint>

#include "isa/r600/instructions.h"

namespace swell::r600 {
using Lanes = std::array<uint32_t, kLanes>;
using SourceLanes = std::array<Lanes, 3>;

/// Computes an instruction of one slot for every lane. A PRED_SET gives all ones where it holds, and else 0.
/// Floats are rounded to nearest, and their denormals count as 0 on the way in and out.
void compute(R600Op op, const SourceLanes& sources, Lanes& result);

/// DOT4 or CUBE, from the sources of the four vector slots to their results.
void computeAcrossSlots(R600Op op, const SourceLanes* sources, Lanes* results);

/// Scales and clamps a float result as the instruction asks.
void applyOutputModifiers(const AluInst& inst, Lanes& result);

/// What an atomic leaves in memory. `second` is the mask of MaskedOr, and what CompareExchange expects.
uint32_t combine(RatOp op, uint32_t old, uint32_t first, uint32_t second);
}  // namespace swell::r600
