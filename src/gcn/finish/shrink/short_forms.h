#pragma once

namespace swell {
struct Inst;
struct Target;

/// Turns a 64-bit vector ALU instruction into its 32-bit form where its registers and modifiers allow.
void shrinkVectorInstruction(Inst& inst, const Target& target);

/// Rids a scalar ALU instruction of its literal where a form with a 16-bit immediate or an inline constant does as
/// well.
void shrinkScalarInstruction(Inst& inst, const Target& target);
}  // namespace swell
