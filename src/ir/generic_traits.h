#pragma once

#include <string_view>

#include "ir/generic.h"

namespace swell {
/// The groups of ir/generic.h.
enum class GenericFamily : uint8_t {
  None,  ///< no generic instruction
  Integer,
  IntegerDivision,  ///< legalisation expands this and the next two
  FloatDivision,
  Elementary,
  Comparison,
  Select,
  Float,
  Conversion,
  Memory,
  Special,  ///< inputs, addresses, register indices, intrinsics and calls
  Terminator,
};

struct GenericTrait {
  enum Bit : unsigned {
    SideEffects = 1,  ///< stays even if its results are unused, and in order with others that have this or use memory
    Loads = 2,
    Stores = 4,
    Convergent = 8,  ///< depends on which lanes are active
    Divergent = 16,  ///< lanes may get different results from the same sources
    Uniform = 32,    ///< all active lanes get the same result, whatever the sources
    Placed = 64,     ///< belongs where it is: a phi, an input, a terminator
    Commutes = 128,  ///< in its first two sources
    Bitwise = 1 << 8,
    Shifts = 1 << 9,
    Saturates = 1 << 10,
    Multiplies = 1 << 11,      ///< gives the low bits of a product of integers
    CarriesOnlyUp = 1 << 12,   ///< a bit of the result depends on no higher bit of a source
    PairsHalves = 1 << 13,     ///< also works on V2I16 or V2F16
    PairsFloats = 1 << 14,     ///< also works on V2F32
    GivesCanonical = 1 << 15,  ///< gives no signalling NaN, and flushes what the mode says
    LacksDouble = 1 << 16,     ///< the hardware has no form for F64
  };
};

struct GenericRow {
  Generic opcode;
  char name[17];
  GenericFamily family;
  uint32_t traits = 0;
};
extern const GenericRow kGenericRows[];
inline const GenericRow& rowOf(Generic opcode) { return kGenericRows[unsigned(opcode) - kFirstGeneric]; }

inline GenericFamily familyOf(Generic opcode) { return rowOf(opcode).family; }
inline GenericFamily familyOf(const Inst& inst) {
  return inst.isGeneric() ? familyOf(inst.generic()) : GenericFamily::None;
}
/// Whether it is a generic instruction that only computes a result from its sources.
inline bool isArithmetic(const Inst& inst) {
  using enum GenericFamily;
  const GenericFamily family = familyOf(inst);
  return family != None && family != Memory && family != Special && family != Terminator;
}
/// Whether it is floating-point arithmetic or a conversion, of the kinds that selection takes.
inline bool isFloatArithmetic(Generic opcode) {
  return familyOf(opcode) == GenericFamily::Float || familyOf(opcode) == GenericFamily::Conversion;
}

/// The GenericTrait bits of a generic instruction, or of a Phi, Copy, Pack or InlineAsm among them.
unsigned traitsOf(const Inst& inst);
/// Those that hold for every instruction with this opcode.
inline unsigned traitsOf(Generic opcode) { return rowOf(opcode).traits; }
inline bool hasTrait(Generic opcode, GenericTrait::Bit trait) { return traitsOf(opcode) & trait; }
inline bool isBitwise(Generic opcode) { return hasTrait(opcode, GenericTrait::Bitwise); }
inline bool isShift(Generic opcode) { return hasTrait(opcode, GenericTrait::Shifts); }
inline bool saturates(Generic opcode) { return hasTrait(opcode, GenericTrait::Saturates); }

inline bool hasSideEffects(const Inst& inst) { return traitsOf(inst) & GenericTrait::SideEffects; }
inline bool mayLoad(const Inst& inst) { return traitsOf(inst) & GenericTrait::Loads; }
inline bool mayStore(const Inst& inst) { return traitsOf(inst) & GenericTrait::Stores; }
inline bool isConvergent(const Inst& inst) { return traitsOf(inst) & GenericTrait::Convergent; }
/// An Argument counts as one even if its Parameter is in scalar registers, which the caller must check.
inline bool isSourceOfDivergence(const Inst& inst) { return traitsOf(inst) & GenericTrait::Divergent; }
inline bool isAlwaysUniform(const Inst& inst) { return traitsOf(inst) & GenericTrait::Uniform; }
/// Whether it may run anywhere that its sources are at hand, for any lanes.
inline bool isSafeToSpeculate(const Inst& inst) {
  return !(traitsOf(inst) & (GenericTrait::SideEffects | GenericTrait::Loads | GenericTrait::Stores |
                             GenericTrait::Convergent | GenericTrait::Placed));
}

/// "add", "fma", "load"...
std::string_view nameOf(Generic opcode);
/// "i32", "v2f16"...; empty for None.
std::string_view nameOf(Type type);
/// What `variant` means, such as "ult", "workitem-id-x" or an intrinsic's name; empty if it is only a number.
std::string_view variantNameOf(const Inst& inst);

/// Whether a value of this type holds two elements.
constexpr bool isPair(Type type) {
  return type == Type::V2I16 || type == Type::V2F16 || type == Type::V2Bf16 || type == Type::V2F32;
}
/// The size of a value of this type: 0 for a boolean.
constexpr unsigned dwordsOf(Type type) {
  if (type == Type::I1) return 0;
  return type == Type::I64 || type == Type::F64 || type == Type::V2F32 ? 2 : 1;
}
}  // namespace swell
