#pragma once

namespace swell {
class Function;
struct Target;

/// Resolves the hazards of gfx11 and gfx12 in which the vector ALU would forward a stale value: from a transcendental
/// instruction, from WMMA to WMMA, from v_cmpx to v_permlane, and in wave64 across a write to exec or to a lane mask.
void resolveForwardingHazards(Function& function, const Target& target);
}  // namespace swell
