#pragma once

#include <cstdint>

namespace swell {
class Liveness;
}  // namespace swell

namespace swell::regalloc {
struct Allocation;
struct Colouring;
class Frame;
class Webs;

/// Replaces each value by its registers, and each copy by the moves that are left of it. An operand whose web got no
/// register is brought into one for that instruction alone, pushing another value aside if need be.
/// Leaves: hardware registers only, and no Phi, Copy, Pack, LaneBranch, Entry, Call, Return or Frame operand.
/// Returns how many dwords it moves between registers of one file.
uint32_t rewriteOperands(const Allocation& allocation, const Liveness& liveness, const Webs& webs,
                         const Colouring& colouring, Frame& frame);
}  // namespace swell::regalloc
