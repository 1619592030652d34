#pragma once

#include <span>

#include "ir/function.h"

namespace swell {
struct OperandInfo;
struct Target;

/// Whether `operand` is a constant without an inline code in that place, or a symbol or a frame address.
bool needsLiteral(const Operand& operand, const OperandInfo& place, const Target& target);

/// Whether the operand, taken alone, may be source `place` of the instruction in that encoding.
bool acceptsSource(const Function& function, Op op, Encoding encoding, unsigned place, const Operand& source,
                   const Target& target);

/// How many scalar values, a literal among them, a vector instruction may read.
unsigned constantBusLimit(Op op, const Target& target);

/// Whether an ALU instruction may have these sources together: each is accepted, they need at most one literal, and
/// they fit the constant bus. Implicit ones may be among them. Works on values and on hardware registers.
bool acceptsSources(const Function& function, Op op, Encoding encoding, std::span<const Operand> sources,
                    const Target& target);

/// Whether a constant that can only be a literal is one that the hardware reads as meant.
bool fitsAsLiteral(const Operand& operand, const OperandInfo& place, const Target& target);
}  // namespace swell
