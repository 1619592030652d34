#pragma once

namespace swell {
class Function;
struct Target;

/// Rewrites each generic instruction once, in its cheapest form, and merges it with an equal one that dominates it.
/// It drops the masks and extensions that known or demanded bits make needless, narrows 64-bit arithmetic, contracts
/// products and sums, and moves the constant part of each address into `mods.offset`.
/// Needs: legal generic code without unreachable blocks.
/// Leaves: the flow graph unchanged; some dead instructions; and in Value::bank a guess at which values diverge.
/// Cost: one sweep each way.
void simplify(Function& function, const Target& target);
}  // namespace swell
