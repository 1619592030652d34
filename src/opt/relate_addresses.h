#pragma once

namespace swell {
class Function;
struct Target;

/// Computes the address of an indexed access from an earlier one in its block: by a constant offset, or by adding a
/// uniform stride. Like llc, it takes it that a signed 32-bit index does not wrap between two accesses that both
/// happen, which only an object of more than 2^31 elements, indexed from its middle, could tell.
/// Needs: the guess at divergence that `simplify` leaves. Cost: linear; it looks a fixed way back, and into an index.
void relateAddresses(Function& function, const Target& target);
}  // namespace swell
