#pragma once

#include "analysis/dominators.h"

namespace swell {
/// Sets each block's `loop`, `parentLoop` and `loopDepth`, and clears `loopEnd`.
/// Needs: a reducible graph, with its blocks reachable and in reverse postorder. Cost: near linear.
void findLoops(Function& function);
/// The same for any graph. A cycle with several entries is no loop.
void findLoops(Function& function, const Dominators& dominators);
}  // namespace swell
