#pragma once

#include "gcn/select/rules.h"

// How an address and a constant offset become the operands of each kind of access.
namespace swell {
struct Address {
  Operand base;
  int32_t offset = 0;
};

/// Moves what of `offset` lies outside [least, most] into the base. Nearby accesses get the same base.
Address withOffsetInRange(Selector& selector, Operand base, int32_t offset, int32_t least, int32_t most);

FlatAddress flatAddress(Selector& selector, Operand address, int32_t offset);
FlatAddress scratchAddress(Selector& selector, Operand address, int32_t offset);
/// `vector` holds the base, and `scalar` the offset register or Off.
FlatAddress scalarAddress(Selector& selector, Operand address, int32_t offset);
}  // namespace swell
