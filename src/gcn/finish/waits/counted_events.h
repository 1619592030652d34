#pragma once

#include "gcn/finish/waits/in_flight.h"
#include "isa/op_info.h"

namespace swell {
/// Two numbers that no register has stand for memory that an operation in flight has a claim on.
constexpr Reg kLdsBeingLoaded = Reg(200), kMemoryBeingScalarLoaded = Reg(201);

/// Whether the instruction may raise a counter.
inline bool isCounted(const OpInfo& row) {
  return row.isScalarAlu() ? row.has(Trait::SideEffects) : !row.isVectorAlu();
}

/// Whether a load's result arrives in order with those of other such loads, lane by lane.
bool writesInOrder(const Inst& inst, const Target& target);

/// The counter that shows when the result of an access to vector memory or LDS has arrived, or its store is done.
Counter mainCounterOf(const Inst& inst, const Target& target);

/// Notes the counters that a hardware instruction raises, and the registers that it goes on using.
void noteIssue(const Inst& inst, const Target& target, Scoreboard& scoreboard);
}  // namespace swell
