#pragma once

namespace swell {
class Function;
struct Target;

/// Turns ExtractDynamic and InsertDynamic into selects where those are cheaper: for a short tuple, and for a divergent
/// index unless the options ask for the waterfall loop. Otherwise it moves a constant from the index to the offset.
/// Needs: generic code after `markDivergence`, which must run again if this returns true.
/// Cost: linear.
bool chooseIndexing(Function& function, const Target& target);
}  // namespace swell
