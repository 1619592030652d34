#pragma once

#include "ir/function.h"

// Where poison comes from and where it flows. docs/generic-ir.md has the rules.
namespace swell {
/// The promises whose breach makes poison. Dropping one is always right, but ends the facts that rested on it.
constexpr uint32_t kPoisonFlags =
    InstFlag::NoSignedWrap | InstFlag::NoUnsignedWrap | InstFlag::Disjoint | InstFlag::Exact;

/// Those of them that mean something on this generic instruction.
uint32_t poisonFlagsAllowedOn(const Inst& inst);

/// Whether poison in a source that is no boolean can reach the result.
bool handsPoisonOn(const Inst& inst);

/// Whether `operand` may be poison, or Undef, so that its readers could disagree on its bits.
/// Cost: bounded. Beyond the bound the answer is yes.
bool mayBePoison(const Function& function, const Operand& operand);
}  // namespace swell
