#pragma once

namespace swell {
class Function;
struct Target;

/// Makes the linear graph, which the wave follows, and the code that steers exec along it. The old graph stays as the
/// logical one.
///
/// Where all lanes that leave a block meet again, exec is saved there and restored, whatever lies between. An `if` or
/// an `if` and `else` becomes SI_IF, SI_ELSE and SI_END_CF. Any other edge that parks lanes adds them to its target's
/// mask. A boolean Phi of a block that gathers becomes such a mask too.
///
/// Needs: selected code in the order of `orderBlocks`, with a LaneBranch where lanes part.
/// Leaves: both graphs, and ordered loops. No block is copied, and none runs without lanes.
/// Cost: linear for those shapes; any other mask costs the number of blocks that it spans.
void linearize(Function& function, const Target& target);
}  // namespace swell
