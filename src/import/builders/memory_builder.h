#pragma once

#include "import/builders/flow_builder.h"

namespace swell {
/// Where an access goes.
struct AccessedPlace {
  Operand base;
  MemoryAccess memory;
  // Of an access to a buffer, whose base is the offset.
  Operand descriptor, index, scalarOffset = Operand::c32(0);
  uint8_t cachePolicy = 0;

  /// The access `bytes` further on, with the alignment that remains.
  MemoryAccess at(uint64_t bytes) const;
};

/// Appends the dwords of the `bytes` bytes at `offset` from the address.
void loadBytes(FlowBuilder& b, const AccessedPlace& address, uint32_t offset, unsigned bytes, OperandList& dwords);
void storeBytes(FlowBuilder& b, const AccessedPlace& address, uint32_t offset, unsigned bytes,
                std::span<const Operand> dwords);

/// `size` is one dword or two.
void copyBytes(FlowBuilder& b, const AccessedPlace& to, const AccessedPlace& from, Operand size);
/// `movesUp` tells whether `to` lies above `from`, in case they overlap.
void moveBytes(FlowBuilder& b, const AccessedPlace& to, const AccessedPlace& from, Operand size, Operand movesUp);
void fillBytes(FlowBuilder& b, const AccessedPlace& to, Operand byte, Operand size);

/// The instruction that loads 1, 2, 4, 8, 12 or 16 bytes from a buffer.
Op bufferLoadOp(unsigned bytes);
/// Appends a member of one of the buffer families. It has no result if `dwords` is 0, and no data if that is Off.
Inst* accessBuffer(FlowBuilder& b, Intrinsic family, Op op, const AccessedPlace& address, unsigned dwords,
                   Operand data = {});
}  // namespace swell
