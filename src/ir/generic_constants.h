#pragma once

#include <optional>

#include "ir/generic.h"

// What generic instructions give for constants.
namespace swell {
constexpr bool isScalarFloat(Type type) { return type == Type::F16 || type == Type::F32 || type == Type::F64; }

bool holds(IntPredicate predicate, const Operand& a, const Operand& b);
/// The result of an I1, I32 or I64 operation other than a comparison.
std::optional<uint64_t> evaluateInteger(Generic opcode, std::span<const Operand> sources);
/// Whether the hardware treats this number alike in every mode.
bool isOrdinary(Type type, double value);
}  // namespace swell
