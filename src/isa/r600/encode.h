#pragma once

#include <array>
#include <cstdint>

#include "isa/r600/instructions.h"

namespace swell::r600 {
uint64_t encode(const FlowInst& inst);
uint64_t encode(const AluInst& inst, bool endsGroup);
std::array<uint64_t, 2> encode(const FetchInst& inst);

/// Writes `group.words()` words: its instructions and then its literals. Returns the end of them.
uint64_t* encode(const Group& group, uint64_t* words);
}  // namespace swell::r600
