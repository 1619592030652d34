#pragma once

namespace swell {
class Function;

/// Gives each cycle with several entries one header, which dispatches on a selector. No block is copied.
/// Needs: generic code without unreachable blocks.
/// Cost: the size of the graph for each level at which its cycles nest.
void makeReducible(Function& function);
}  // namespace swell
