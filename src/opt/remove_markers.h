#pragma once

namespace swell {
class Function;
struct Target;

/// Takes out what import left for the optimiser alone: the starts of lifetimes, the names of LDS variables, and on a
/// chip without aperture registers the instruction that reads one. Throws the Error of a Refusal that is still there.
/// Leaves: the flow graph unchanged, and resolved sources. Cost: linear.
void removeMarkers(Function& function, const Target& target);
}  // namespace swell
