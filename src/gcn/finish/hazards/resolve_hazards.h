#pragma once

namespace swell {
class Function;
struct Target;

/// Separates the pairs of instructions whose dependence the hardware does not check: with s_nop up to gfx942, and with
/// a dependency wait or a harmless vector instruction from gfx11 on.
/// Needs: hardware registers, the final order, and the waits for counters, which count as wait states.
/// Leaves: the flow graph unchanged. Cost: linear; a block is revisited only when more hazards reach it.
void resolveHazards(Function& function, const Target& target);

/// On gfx12, waits before an ALU instruction reads an SGPR that was written after the vector unit had read its pair.
/// Needs, leaves and costs the same.
void resolveSgprHazards(Function& function, const Target& target);
}  // namespace swell
