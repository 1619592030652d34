#pragma once

namespace swell {
struct Block;

/// Drops each s_cmp of a register with zero while SCC still tells whether that register is zero. A test for equality
/// goes only if every reader of its SCC can be inverted.
void dropComparesWithZero(Block& block);
}  // namespace swell
