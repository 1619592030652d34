#pragma once

namespace swell {
class Function;
struct Target;

/// Gives atomic, volatile and nontemporal accesses the cache bits, waits, write-backs and invalidations of LLVM's
/// AMDGPU memory model, and replaces each Fence by the same.
/// Needs: the final order of memory instructions.
/// Leaves: its waits marked as optional, so that `insertWaits` drops those with nothing to wait for.
/// Cost: linear.
void applyMemoryModel(Function& function, const Target& target);
}  // namespace swell
