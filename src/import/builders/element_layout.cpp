#include "import/builders/element_layout.h"

#include <algorithm>

namespace swell {
namespace {
/// In the selector of a Permute.
constexpr unsigned kSelectsZero = 12;

Operand partOrUndef(Parts parts, size_t at) { return at < parts.size() ? parts[at] : Operand::undef(1); }

/// Up to four bytes as a dword. Each permute adds the bytes of one more dword; the first takes those of two.
Operand joinBytes(GenericBuilder& b, Parts bytes) {
  SmallVector<Operand, 4> owners;
  uint32_t constant = 0;
  bool isInPlace = true;
  Operand placed[4];
  for (unsigned at = 0; at < bytes.size(); ++at)
    if (bytes[at].isConstant()) constant |= uint32_t(bytes[at].bits & 0xff) << 8 * at;
  for (unsigned at = 0; at < bytes.size(); ++at) {
    placed[at] = bytes[at].isConstant() ? Operand::c32(constant).withMods(at) : bytes[at];
    if (placed[at].isUndef()) continue;
    isInPlace &= placed[at].mods == at;
    if (!owners.contains(placed[at].withMods(0))) owners.push_back(placed[at].withMods(0));
  }
  if (owners.empty()) return Operand::undef(1);
  if (owners.size() == 1 && isInPlace) return owners[0];
  if (owners.size() == 1) owners.push_back(owners[0]);
  Operand joined = owners[0];
  for (unsigned step = 1; step < owners.size(); ++step) {
    uint32_t selector = 0;
    for (unsigned at = 0; at < 4; ++at) {
      const bool isSet = at < bytes.size() && !placed[at].isUndef();
      const unsigned owner = isSet ? owners.indexOf(placed[at].withMods(0)) : 4;
      const unsigned kept = step == 1 ? placed[at].mods : at;
      unsigned choice = kSelectsZero;
      if (owner < step) choice = kept;
      if (owner == step) choice = 4U + placed[at].mods;
      selector |= choice << 8 * at;
    }
    joined = b.emit(Generic::Permute, Type::I32, {owners[step], joined, Operand::c32(selector)});
  }
  return joined;
}

/// Dword `at` of an element, where a boolean counts as 0 or 1.
Operand dwordOfElement(GenericBuilder& b, Shape shape, Parts parts, unsigned element, unsigned at) {
  const Operand part = elementOf(b, parts[element * shape.limbs() + at / 2]);
  if (shape.bits == 1) return b.select(part, Operand::c32(1), Operand::c32(0));
  return part.dwords == 1 ? part : b.part(part, at % 2);
}

void joinOddElements(GenericBuilder& b, Shape shape, Parts parts, OperandList& dwords) {
  const unsigned base = dwords.size();
  dwords.resize(base + shape.packedDwords(), Operand::c32(0));
  for (unsigned element = 0; element < shape.count; ++element) {
    for (unsigned done = 0; done < shape.bits; done += 32) {
      const unsigned width = std::min(32U, shape.bits - done), position = element * shape.bits + done;
      Operand field = dwordOfElement(b, shape, parts, element, done / 32);
      if (shape.bits > 1) field = b.extendInPlace(field, width, Extension::Zero);
      Operand* const into = &dwords[base + position / 32];
      into[0] = b.bitOr(into[0], b.shl(field, position % 32));
      if (position % 32 + width > 32) into[1] = b.lshr(field, 32 - position % 32);
    }
  }
}

Operand bitsFrom(GenericBuilder& b, std::span<const Operand> dwords, unsigned position, unsigned width) {
  const unsigned shift = position % 32;
  const Operand first = dwords[position / 32];
  if (shift + width <= 32) return b.lshr(first, shift);
  return b.emit(Generic::FunnelRight, Type::I32, {dwords[position / 32 + 1], first, Operand::c32(shift)});
}
}  // namespace

Operand partAtByte(const Operand& dword, unsigned byte) {
  if (dword.isConstant()) return Operand::c32(uint32_t(dword.bits) >> 8 * byte);
  return dword.isUndef() ? dword : dword.withMods(byte);
}

Operand joinHalves(GenericBuilder& b, const Operand& lower, const Operand& upper) {
  if (lower.mods == 0 && upper == lower.withMods(2)) return lower;
  return b.emit(Generic::PackHalves, Type::I32, {elementOf(b, lower), elementOf(b, upper)});
}

bool liesPacked(Shape shape, Parts parts) {
  const unsigned bytes = shape.bits / 8;
  if (shape.bits != 8 && shape.bits != 16) return false;
  for (unsigned at = 0; at < shape.count; ++at) {
    const Operand& leader = parts[at - at % (4 / bytes)];
    if (leader.isValue() ? !(parts[at] == leader.withMods(at * bytes % 4)) : parts[at].isValue()) return false;
  }
  return true;
}

void joinBits(GenericBuilder& b, Shape shape, Parts parts, OperandList& dwords) {
  if (shape.bits % 32 == 0 || (shape.count == 1 && shape.bits % 8 == 0)) {
    for (unsigned element = 0; element < shape.count; ++element)
      for (unsigned at = 0; 32 * at < shape.bits; ++at) dwords.push_back(dwordOfElement(b, shape, parts, element, at));
  } else if (shape.bits == 16) {
    for (unsigned at = 0; at < shape.count; at += 2)
      dwords.push_back(joinHalves(b, parts[at], partOrUndef(parts, at + 1)));
  } else if (shape.bits == 8) {
    for (unsigned at = 0; at < shape.count; at += 4)
      dwords.push_back(joinBytes(b, parts.subspan(at, std::min(4U, shape.count - at))));
  } else {
    joinOddElements(b, shape, parts, dwords);
  }
}

void splitBits(GenericBuilder& b, Shape shape, std::span<const Operand> dwords, OperandList& parts) {
  for (unsigned element = 0; element < shape.count; ++element) {
    const unsigned position = element * shape.bits;
    if (shape.bits == 1) {
      parts.push_back(b.compare(IntPredicate::Ne, b.bitAnd(dwords[position / 32], 1U << position % 32), 0));
    } else if (shape.bits == 8 || shape.bits == 16) {
      parts.push_back(partAtByte(dwords[position / 32], position % 32 / 8));
    } else if (shape.bits <= 32) {
      parts.push_back(bitsFrom(b, dwords, position, shape.bits));
    } else {
      const auto dwordAt = [&](unsigned done) {
        if (done >= shape.bits) return Operand::undef(1);
        return bitsFrom(b, dwords, position + done, std::min(32U, shape.bits - done));
      };
      for (unsigned done = 0; done < shape.bits; done += 64) {
        const Operand lower = dwordAt(done);
        parts.push_back(b.pack(lower, dwordAt(done + 32)));
      }
    }
  }
}

Operand tupleOf(GenericBuilder& b, Shape shape, Parts parts) {
  if (parts.size() == 1) return elementOf(b, parts[0]);
  OperandList dwords;
  joinBits(b, shape, parts, dwords);
  return b.pack(dwords);
}

void splitTuple(GenericBuilder& b, Shape shape, const Operand& tuple, OperandList& parts) {
  if (shape.parts() == 1) return parts.push_back(tuple);
  OperandList dwords;
  for (unsigned at = 0; at < tuple.dwords; ++at) dwords.push_back(b.part(tuple, at));
  splitBits(b, shape, dwords, parts);
}
}  // namespace swell
