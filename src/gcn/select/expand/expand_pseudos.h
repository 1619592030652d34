#pragma once

namespace swell {
class Function;
struct Target;

/// Expands what selection leaves because it may need a loop: SiIndirectSrc and SiIndirectDst, GWS instructions, and
/// instructions with a vector value where the hardware takes a scalar.
/// Needs: SSA machine code.
/// Leaves: both graphs right and loops ordered, where they were.
/// Cost: linear.
void expandPseudos(Function& function, const Target& target);
}  // namespace swell
