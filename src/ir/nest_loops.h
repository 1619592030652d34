#pragma once

namespace swell {
class Function;

/// Sets `loop`, `parentLoop` and `loopDepth` of every block from `loopEnd`, which must be None but on headers. A loop
/// grows to hold those that start inside it.
void nestLoops(Function& function);
}  // namespace swell
