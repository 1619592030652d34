#pragma once

#include "ir/generic.h"
#include "ir/intrinsics.h"
#include "ir/module.h"

namespace swell {
/// Whether `signatureOf` means something.
inline bool hasSignature(const Inst& inst) {
  return inst.is(Generic::Call) || (inst.is(Generic::Intrinsic) && intrinsicOf(inst) == Intrinsic::ChainCall);
}

/// The function that a generic Call names, or null if it goes through a pointer, or may go out of the module.
Function* calleeOf(const Module& module, const Inst& call);

/// Whether the call's arguments and results are those of the callee, so that its body can stand in the call's place.
bool matchesDefinition(const Inst& call, const Function& callee);
}  // namespace swell
