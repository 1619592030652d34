#pragma once

namespace swell {
class Function;
struct Target;

bool hasFlatAccess(const Function& function);

/// Gives each access the address space and the object that its pointer comes from. A flat address into LDS or private
/// memory is computed again in one dword. Returns whether a flat access found its space.
/// Needs: resolved sources, and blocks in reverse postorder. Leaves: the flow graph unchanged, and some dead sums.
/// Cost: linear.
bool inferAddressSpaces(Function& function, const Target& target);

/// Finds the `noalias` arguments of a kernel that it only reads or only writes. Loads through the former are invariant.
/// Needs: the same. Cost: linear.
void markArgumentAccesses(Function& function, const Target& target);
}  // namespace swell
