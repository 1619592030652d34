#pragma once

#include "gcn/regalloc/allocation.h"

namespace swell {
class Liveness;
}  // namespace swell

namespace swell::regalloc {
/// Spills until each bank's live dwords fit its usable registers, less `margins`. Returns whether it changed the code,
/// which leaves `liveness` out of date.
bool spillToBudget(Allocation& allocation, const Liveness& liveness, const ByBank<unsigned>& margins);
}  // namespace swell::regalloc
