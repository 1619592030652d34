#pragma once

namespace swell {
class Function;
struct Target;

/// Makes one phi of a tuple from the phis of its dwords, where they are packed together again: a matrix accumulator, or
/// a wide load that is stored in the next iteration. The tuple then keeps one place, and takes no copies.
/// Needs: resolved sources. Leaves: the flow graph unchanged, and some dead Packs.
/// Cost: linear.
void joinPhis(Function& function, const Target& target);
}  // namespace swell
