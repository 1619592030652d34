#pragma once

#include <vector>

#include "gcn/schedule/block_graph.h"

namespace swell {
/// The counterpart of PressureLowerer, from the top down: arithmetic that frees as many registers as it takes goes as
/// early as it can, also past stores and barriers. The other nodes keep their order.
std::vector<uint32_t> orderToReleaseEarly(const BlockGraph& graph);
}  // namespace swell
