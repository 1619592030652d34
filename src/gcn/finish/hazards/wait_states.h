#pragma once

namespace swell {
class Function;
struct Target;

/// Inserts the fewest s_nop that give each hazard of gfx803 and gfx942 its wait states, on every path.
void insertWaitStates(Function& function, const Target& target);
}  // namespace swell
