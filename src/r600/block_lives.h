#pragma once

#include <vector>

#include "ir/function.h"

namespace swell::r600 {
/// Thrown where a value finds no place.
struct OutOfRegisters {};

/// The values that a lane still needs as it enters a block and as it leaves it. Phis read their sources at the end of
/// a predecessor, and so does the branch.
struct BlockLives {
  std::vector<ValueId> atStart, atEnd;
};

/// Cost: linear, since it throws OutOfRegisters once a list is longer than the registers could hold.
std::vector<BlockLives> findBlockLives(const Function& function);
}  // namespace swell::r600
