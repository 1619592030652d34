#pragma once

namespace swell {
class Function;
struct Target;

/// Merges loads, and stores, of neighbouring bytes from one base into wider ones, where nothing between them in the
/// block may touch that memory.
/// Needs: offsets split off, and `markDivergence`, whose banks it keeps right. Cost: sorts the accesses of each block.
void mergeAccesses(Function& function, const Target& target);
}  // namespace swell
