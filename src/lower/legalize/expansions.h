#pragma once

#include "analysis/known_bits.h"
#include "ir/float_builder.h"

namespace swell {
/// What an expansion builds with. Its `floatFlags` are 0, so that nothing is later fused or reordered.
struct Expander final : GenericBuilder {
  Expander(Function& built, const Target& chip) : GenericBuilder(built), target(chip), known(built, chip) {
    reportRulesIfAsked("legalize");
  }

  const Target& target;
  KnownBitsAnalysis known;
};

// Each returns what stands for the result of `inst`, or Off if the instruction is legal as it is.
Operand expandIntegerDivision(Expander& b, const Inst& inst);
Operand expandFloatDivision(Expander& b, const Inst& inst);
Operand expandSquareRoot(Expander& b, const Inst& inst);
Operand expandElementaryFunction(Expander& b, const Inst& inst);
Operand expandConversion(Expander& b, const Inst& inst);

/// Splits a load or a store, and returns whether it had to.
bool splitMisalignedAccess(Expander& b, const Inst& inst);
}  // namespace swell
