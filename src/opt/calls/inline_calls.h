#pragma once

#include <functional>

#include "ir/function.h"

namespace swell {
/// Two copies of a callee never run at once, so they may share its frame objects. That saves private memory, but an
/// object that one copy keeps in memory stays there for all.
enum class InlinedFrames : uint8_t { Separate, Shared };

/// Replaces each call that `wanted` agrees to by a copy of the callee, and offers it the calls in that copy in turn. So
/// it must refuse a function that closes a cycle. Only calls that match their definition are offered.
/// Returns whether it inlined any.
/// Leaves: resolved sources, reachable blocks in reverse postorder, and in each copy's locations the call's.
/// Cost: linear in the result. It only reads the callees.
bool inlineCalls(Function& caller, const std::function<bool(const Function& callee)>& wanted,
                 InlinedFrames frames = InlinedFrames::Separate);
}  // namespace swell
