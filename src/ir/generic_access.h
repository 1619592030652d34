#pragma once

#include "ir/generic.h"

// What the generic Load and Store say of the bytes that they move.
namespace swell {
inline bool isNarrowAccess(const Inst& access) { return access.type == Type::I8 || access.type == Type::I16; }

inline unsigned bytesMovedBy(const Inst& access) {
  if (access.type == Type::I8) return 1;
  if (access.type == Type::I16) return 2;
  return 4U * (access.is(Generic::Store) ? access.source(1) : access.result()).dwords;
}

/// An address with all its constants gathered: the base of a constant address is 0, and a frame object's has no addend.
struct PlainAddress {
  Operand base;
  int64_t offsetBytes = 0;
};

inline PlainAddress plainAddressOf(const Inst& access) {
  const Operand base = access.source(0);
  const int64_t offset = access.mods.offset;
  if (base.isConstant() && base.dwords == 1) return {Operand::c32(0), offset + int32_t(base.bits)};
  if (base.kind == Operand::Kind::Frame) return {Operand::ofFrame(base.id()), offset + base.addend()};
  return {base, offset};
}
}  // namespace swell
