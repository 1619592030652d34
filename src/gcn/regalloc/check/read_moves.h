#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "ir/inst.h"

namespace swell {
struct Target;
}  // namespace swell

namespace swell::regalloc {
/// Somewhere that a dword can be kept, as the final code shows it.
struct Cell {
  enum class Kind : uint8_t { Register, Lane, Scratch };
  Kind kind = Kind::Register;
  uint32_t reg = 0;  ///< the register; for a lane its VGPR
  int32_t at = 0;    ///< the lane, or the byte offset in the frame

  static Cell of(Reg reg) { return {Kind::Register, number(reg)}; }
  /// Whether each lane has its own.
  bool isPerLane() const { return kind == Kind::Scratch || (kind == Kind::Register && reg >= 256); }
  std::string name() const;
  auto operator<=>(const Cell&) const = default;
};

/// `to` becomes `from` plus `addend`, or `addend` alone.
struct CellMove {
  Cell to, from;
  bool isConstant = false;
  uint32_t addend = 0;
};

/// What the added code that ends with `insts.back()` does, all at once.
struct AddedCode {
  unsigned instructionCount = 1;
  std::vector<CellMove> moves;  ///< empty if it is no move
};
AddedCode readMoves(std::span<Inst* const> insts, const Target& target);
}  // namespace swell::regalloc
