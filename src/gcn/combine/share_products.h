#pragma once

namespace swell {
class Function;
struct Target;

/// wide = v_mad_u64_u32 a, b, 0; low = v_mul_lo_u32 a, b  ->  low = the low half of wide, in either order.
/// Random number generators and hashes want both halves of a product.
/// Needs: machine code in SSA form. Leaves: copies for `machine-cse`. Cost: linear.
void shareProducts(Function& function, const Target& target);
}  // namespace swell
