#pragma once

#include "gcn/select/selector.h"

// The rules of selection, a family to a file.
namespace swell {
/// Whether a condition is wanted as it is, or its opposite.
enum class Polarity : uint8_t { Plain, Inverted };

/// Moves the uniform values that only the vector unit can compute into VGPRs, with what follows from them.
/// Booleans become masks.
void chooseBanks(Selector& selector);

void selectScalarInteger(Selector& selector, const Inst& inst);
void selectVectorInteger(Selector& selector, const Inst& inst);
/// I64 on either unit, and the widening multiplications.
void selectWideInteger(Selector& selector, const Inst& inst);
/// V2I16, V2F16, V2F32 and PackHalves.
void selectPacked(Selector& selector, const Inst& inst);
void selectFloat(Selector& selector, const Inst& inst);
/// Compares, logic on booleans, and Select.
void selectCondition(Selector& selector, const Inst& inst);
void selectMemory(Selector& selector, const Inst& inst);
/// Jump and Branch, with what the successors' Phis need from this block.
void selectBranch(Selector& selector, const Inst& inst);

/// Whether a Load may go through the scalar cache.
bool isScalarLoad(const Selector& selector, const Inst& load);
/// Whether a compare runs on the scalar unit.
bool isScalarCompare(const Selector& selector, const Inst& compare);

/// The mask of a boolean or of its opposite, which for a compare is the opposite compare.
Operand conditionMask(Selector& selector, Operand boolean, Polarity polarity);
/// Emits a compare anew, into `result`. On the vector unit its bits for inactive lanes are 0.
void emitCompare(Selector& selector, const Inst& compare, Operand result, Polarity polarity);
/// Puts a uniform boolean into SCC. Returns false if SCC holds its opposite.
bool setScc(Selector& selector, Operand boolean);

/// `operand` with the FNeg and FAbs that produce it folded into modifiers.
Operand withFloatMods(const Selector& selector, Operand operand, Type type);
/// The register whose lower half, or with OperandMod::High whose upper half, is the lower half of `operand`.
Operand halfOf(const Selector& selector, Operand operand);
/// A vector instruction whose sources may be bytes or halves of registers, where the target can select those.
Inst* emitWithSubdwords(Selector& selector, Op op, Operands results, Operands sources, const Modifiers& mods = {});

/// Emits a Permute or a PackHalves together with the instructions that only move bytes for it, if there are any.
bool fusePermutation(Selector& selector, const Inst& inst);

/// The sum of two dwords or two pairs, on the vector unit if either is in VGPRs.
Operand emitAdd(Selector& selector, Operand a, Operand b);

/// The operands of a global or flat instruction.
struct FlatAddress {
  Operand vector, scalar;
  int32_t offset = 0;
};
FlatAddress globalAddress(Selector& selector, Operand address, int32_t offset);

// The calling conventions and the intrinsics.

/// Whether a uniform result of an instruction that `selectSpecial` takes arrives in VGPRs.
bool specialResultIsVector(const Selector& selector, const Inst& inst);
/// Intrinsic, InlineAsm, Call, Return, SymbolAddress, Aperture, StackAllocate, ExtractDynamic and InsertDynamic.
void selectSpecial(Selector& selector, const Inst& inst);
/// Emits the top of the entry block, last of all: Entry, and the values of the needed Inputs and Arguments.
void selectEntry(Selector& selector, std::span<const Inst* const> inputs);
}  // namespace swell
