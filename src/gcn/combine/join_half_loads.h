#pragma once

namespace swell {
class Function;
struct Target;

/// a = load_u16 p; b = load_u16 q; r = v_perm b, a  ->  a = load_u16 p; r = load_u16_d16_hi q, a
/// Needs: machine code in SSA form. Leaves: each load in its place. Cost: linear.
void joinHalfLoads(Function& function, const Target& target);
}  // namespace swell
