#pragma once

namespace swell {
class Function;

namespace r600 {
/// Trades instructions for registers. What a few instructions derive from one value is derived again where it is
/// used, and a read of memory waits until its value is wanted or a write might change it.
/// Needs: selected code in ordered blocks.
/// Leaves: SSA form and the flow graph unchanged; values no longer numbered in the order of the code.
/// Cost: linear.
void shortenLives(Function& function);
}  // namespace r600
}  // namespace swell
