#pragma once

#include <vector>

#include "gcn/schedule/block_graph.h"

namespace swell {
/// A reduction across lanes is a chain in which each step waits for the last. Front ends write one after the other, so
/// each run of arithmetic that has several is put in the order in which its instructions could start.
/// Returns nothing if the block has no such run.
std::vector<uint32_t> orderToInterleaveReductions(const BlockGraph& graph);
}  // namespace swell
