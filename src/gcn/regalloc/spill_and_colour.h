#pragma once

#include <optional>

#include "analysis/liveness.h"
#include "gcn/regalloc/colouring.h"
#include "gcn/regalloc/webs.h"

namespace swell::regalloc {
/// Spills until the webs find registers, or nearly all of them. Tuples and values that go round a loop leave gaps, so
/// a pressure within the budget may not be enough. Then it starts over, and leaves as many VGPRs free as were short.
/// Keeps `liveness` up to date, and leaves the webs that it has coloured in `webs`. Cost: at most three tries.
Colouring spillAndColour(Allocation& allocation, std::optional<Liveness>& liveness, const ByBank<uint32_t>& peaks,
                         std::optional<Webs>& webs);
}  // namespace swell::regalloc
