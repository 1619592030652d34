#pragma once

#include <string_view>

#include "ir/generic.h"

namespace swell {
struct GenericTrait {
  enum : unsigned {
    SideEffects = 1,  ///< stays even if its results are unused, and in order with others that have this or use memory
    Loads = 2,
    Stores = 4,
    Convergent = 8,  ///< depends on which lanes are active
    Divergent = 16,  ///< lanes may get different results from the same sources
    Uniform = 32,    ///< all active lanes get the same result, whatever the sources
    Placed = 64,     ///< belongs where it is: a phi, an input, a terminator
    Commutes = 128,  ///< in its first two sources
  };
};

/// The GenericTrait bits of a generic instruction, or of a Phi, Copy, Pack or InlineAsm among them.
unsigned traitsOf(const Inst& inst);
/// Those that hold for every instruction with this opcode.
unsigned traitsOf(Generic opcode);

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

/// The size of a value of this type: 0 for a boolean.
constexpr unsigned dwordsOf(Type type) {
  return type == Type::I1 ? 0 : type == Type::I64 || type == Type::F64 || type == Type::V2F32 ? 2 : 1;
}
}  // namespace swell
