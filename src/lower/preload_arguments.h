#pragma once

namespace swell {
class Function;
struct Target;

/// Has the hardware bring a kernel's leading `inreg` arguments in user SGPRs, as many as its other inputs leave room
/// for. Needs: `lowerCalls`. Leaves: KernelInfo::preloadedDwords set, and in place of their loads, Arguments whose
/// parameter is their first dword.
/// Cost: linear, and nothing for a kernel that has no such arguments.
void preloadArguments(Function& function, const Target& target);
}  // namespace swell
