#pragma once

namespace swell {
class Function;
struct Target;

/// Marks the global loads of a kernel that no store of that kernel can come before, so the scalar cache may serve them.
/// Cost: two sweeps, and a worklist over the blocks whose height is the number of objects.
void markUnclobberedLoads(Function& function, const Target& target);
}  // namespace swell
