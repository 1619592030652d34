#pragma once

#include "ir/generic_builder.h"

namespace swell {
/// A scalar or a vector of LLVM IR, which import holds as *parts*: an operand for each element, or for each 64 bits of
/// a wider one. An i1 is a boolean, an element of up to 32 bits is a dword, and the bits above an element are
/// arbitrary. So that taking a vector apart costs nothing, a part's `mods` says at which byte of its dword the element
/// starts.
struct Shape {
  unsigned bits = 0;  ///< of an element
  unsigned count = 1;
  Type floatType = Type::None;

  unsigned limbs() const { return (bits + 63) / 64; }
  unsigned parts() const { return count * limbs(); }
  unsigned partDwords() const {
    if (bits == 1) return 0;
    return bits <= 32 ? 1 : 2;
  }
  bool sharesDwords() const { return count > 1 && bits > 1 && bits % 32; }
  unsigned packedDwords() const { return (bits * count + 31) / 32; }
  unsigned packedBytes() const { return (bits * count + 7) / 8; }
};
using Parts = std::span<const Operand>;

/// A part as an ordinary operand.
inline Operand elementOf(GenericBuilder& b, const Operand& part) {
  return part.mods ? b.lshr(part.withMods(0), 8U * part.mods) : part;
}
/// The element that starts at this byte of a dword.
Operand partAtByte(const Operand& dword, unsigned byte);
/// Two 16-bit parts as one dword.
Operand joinHalves(GenericBuilder& b, const Operand& lower, const Operand& upper);
/// Whether `joinBits` needs no instruction.
bool liesPacked(Shape shape, Parts parts);

/// Appends the dwords that hold the value as memory does.
void joinBits(GenericBuilder& b, Shape shape, Parts parts, OperandList& dwords);
/// The reverse: appends the parts.
void splitBits(GenericBuilder& b, Shape shape, std::span<const Operand> dwords, OperandList& parts);
/// The dwords of a value as one operand, or the boolean that it is.
Operand tupleOf(GenericBuilder& b, Shape shape, Parts parts);
void splitTuple(GenericBuilder& b, Shape shape, const Operand& tuple, OperandList& parts);
}  // namespace swell
