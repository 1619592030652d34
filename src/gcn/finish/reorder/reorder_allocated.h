#pragma once

namespace swell {
class Function;
struct Target;

/// Schedules again, through a short window: an instruction that would stall, or need an s_nop, lets independent ones
/// go first, and in wave32 two that fit become a VOPD pair.
/// Needs: hardware registers and short encodings, but no waits yet.
/// Leaves: memory accesses in their order, and nothing moved across a side effect or a bundle. Cost: linear.
void reorderAllocatedCode(Function& function, const Target& target);
}  // namespace swell
