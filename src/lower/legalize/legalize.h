#pragma once

namespace swell {
class Function;
struct Target;

/// Expands what no instruction does: division, square roots, elementary functions, most conversions, and accesses
/// that are less aligned than their memory allows.
/// Needs: generic code. Leaves: the flow graph unchanged, and only what ir/generic.h promises to selection.
/// Cost: linear.
void legalize(Function& function, const Target& target);
}  // namespace swell
