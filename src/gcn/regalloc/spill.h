#pragma once

#include "gcn/regalloc/allocation.h"

namespace swell::regalloc {
/// Spills until each bank's live dwords fit its usable registers, less `margins`. Returns whether it changed the code,
/// which leaves `liveness` out of date.
bool spillToBudget(Allocation& allocation, const Liveness& liveness, const ByBank<uint32_t>& peaks,
                   const ByBank<unsigned>& margins);
}  // namespace swell::regalloc
