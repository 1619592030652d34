#pragma once

#include <cstdint>

#include "isa/modifiers.h"
#include "isa/registers.h"

namespace swell {
enum class ValueId : uint32_t { None = 0xffffffff };
/// A block's position in its function.
enum class BlockId : uint32_t { None = 0xffffffff };
/// An entry of Module::symbols.
enum class SymbolId : uint32_t { None = 0xffffffff };

constexpr uint32_t index(ValueId id) { return static_cast<uint32_t>(id); }
constexpr uint32_t index(BlockId id) { return static_cast<uint32_t>(id); }
constexpr uint32_t index(SymbolId id) { return static_cast<uint32_t>(id); }

/// The part of a symbol's address that a 32-bit machine operand stands for. Generic code uses Whole.
enum class SymbolPart : uint8_t { Whole, Rel32Lo, Rel32Hi, GotRel32Lo, GotRel32Hi, Abs32Lo, Abs32Hi };

struct OperandFlag {
  enum : uint16_t {
    Implicit = 1,       ///< beyond the places that the format has
    Kill = 2,           ///< Kill and Dead are only as good as the last pass that promises them
    Dead = 4,           ///< but a result in SCC without it is read later, and one with it is not
    Undef = 8,          ///< a register whose content does not matter
    EarlyClobber = 16,  ///< a result that may share no register with a source
    Fixed = 32,         ///< a value that must be in `reg` here
    Tied = 64,          ///< a source that must start in the first result's register
    Renamable = 128,    ///< these three only pass through from MIR
    Internal = 256,
    Debug = 512,
  };
};

/// A result or a source. A source may read any run of a value's dwords, so nothing is needed to take a tuple apart.
struct Operand {
  enum class Kind : uint8_t {
    Off,       ///< an empty place of the format
    Undef,     ///< any bits will do
    Value,     ///< dwords `first` to `first + dwords` of a value
    Register,  ///< `dwords` hardware registers from `reg`
    Constant,  ///< as MachineOperand::constant; a true boolean is 1 in generic code and all ones as a mask
    Block,
    Symbol,  ///< its address plus `addend`; `first` holds the SymbolPart
    Frame,   ///< the private address of Function::frame[id], plus `addend`
    Text,    ///< Function::texts[id]: inline assembly, or an operand that only passes through from MIR
  };

  Kind kind = Kind::Off;
  uint8_t mods = 0;  ///< OperandMod
  uint8_t first = 0;
  uint8_t dwords = 0;  ///< 0 for a generic boolean
  uint16_t flags = 0;  ///< OperandFlag
  Reg reg = Reg::None;
  uint64_t bits = 0;  ///< a constant; or an id, with the addend above it

  static constexpr Operand off() { return {}; }
  static constexpr Operand undef(unsigned dwords) { return {.kind = Kind::Undef, .dwords = uint8_t(dwords)}; }
  static constexpr Operand ofValue(ValueId id, unsigned dwords) {
    return {.kind = Kind::Value, .dwords = uint8_t(dwords), .bits = index(id)};
  }
  static constexpr Operand ofReg(Reg reg, unsigned dwords = 1) {
    return {.kind = Kind::Register, .dwords = uint8_t(dwords), .reg = reg};
  }
  static constexpr Operand constant(uint64_t bits, unsigned dwords) {
    return {.kind = Kind::Constant, .dwords = uint8_t(dwords), .bits = dwords < 2 ? uint32_t(bits) : bits};
  }
  static constexpr Operand c32(uint32_t bits) { return constant(bits, 1); }
  static constexpr Operand c64(uint64_t bits) { return constant(bits, 2); }
  static constexpr Operand boolean(bool truth) { return constant(truth, 0); }
  static constexpr Operand ofBlock(BlockId id) { return {.kind = Kind::Block, .bits = index(id)}; }
  static constexpr Operand ofSymbol(SymbolId id, unsigned dwords, int32_t addend = 0, SymbolPart part = {}) {
    return {.kind = Kind::Symbol, .first = uint8_t(part), .dwords = uint8_t(dwords), .bits = join(index(id), addend)};
  }
  static constexpr Operand ofFrame(uint32_t object, int32_t addend = 0) {
    return {.kind = Kind::Frame, .dwords = 1, .bits = join(object, addend)};
  }
  static constexpr Operand ofText(uint32_t text) { return {.kind = Kind::Text, .bits = text}; }

  constexpr bool isOff() const { return kind == Kind::Off; }
  constexpr bool isUndef() const { return kind == Kind::Undef; }
  constexpr bool isValue() const { return kind == Kind::Value; }
  constexpr bool isReg() const { return kind == Kind::Register; }
  constexpr bool isReg(Reg which) const { return isReg() && reg == which; }
  constexpr bool isConstant() const { return kind == Kind::Constant; }
  constexpr bool isConstant(uint64_t which) const { return isConstant() && bits == which; }
  constexpr bool isBlock() const { return kind == Kind::Block; }
  constexpr bool has(unsigned flag) const { return flags & flag; }

  constexpr uint32_t id() const { return uint32_t(bits); }
  constexpr int32_t addend() const { return int32_t(bits >> 32); }
  constexpr ValueId value() const { return ValueId(id()); }
  constexpr BlockId block() const { return BlockId(id()); }
  constexpr SymbolId symbol() const { return SymbolId(id()); }

  /// `count` dwords from dword `from` of a value, a register tuple, a constant or Undef.
  constexpr Operand part(unsigned from, unsigned count = 1) const {
    if (isConstant()) return constant(from < 2 ? bits >> (32 * from) : 0, count);
    Operand piece = *this;
    piece.dwords = uint8_t(count);
    if (isValue()) piece.first = uint8_t(first + from);
    if (isReg()) piece.reg = reg + from;
    return piece;
  }
  constexpr Operand low() const { return part(0); }
  constexpr Operand high() const { return part(1); }
  constexpr Operand withFlags(unsigned more) const {
    Operand flagged = *this;
    flagged.flags = uint16_t(flags | more);
    return flagged;
  }
  constexpr Operand withMods(unsigned all) const {
    Operand modified = *this;
    modified.mods = uint8_t(all);
    return modified;
  }
  constexpr Operand fixedTo(Reg where) const {
    Operand fixed = withFlags(OperandFlag::Fixed);
    fixed.reg = where;
    return fixed;
  }
  constexpr bool overlaps(Reg other, unsigned count) const {
    return isReg() && number(reg) < number(other) + count && number(other) < number(reg) + dwords;
  }

  /// The same bits under the same modifiers; flags do not count.
  constexpr bool operator==(const Operand& other) const {
    return bits == other.bits && kind == other.kind && first == other.first && dwords == other.dwords &&
           mods == other.mods && (!isReg() || reg == other.reg);
  }

 private:
  static constexpr uint64_t join(uint32_t id, int32_t addend) { return id | uint64_t{uint32_t(addend)} << 32; }
};
static_assert(sizeof(Operand) == 16);
}  // namespace swell
