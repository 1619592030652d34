#pragma once

namespace swell {
class Function;
struct Target;

/// Removes each s_cbranch_execz that skips only a little code, all of which does nothing without active lanes.
/// Needs: the final order of blocks.
/// Cost: a bounded look behind each such branch.
void removeShortSkips(Function& function, const Target& target);
}  // namespace swell
