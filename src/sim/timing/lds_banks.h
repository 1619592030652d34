#pragma once

#include <cstdint>

#include "target/timing.h"

namespace swell::sim {
enum class LdsUse : uint8_t { Read, Write, Atomic };

/// The passes that the banks need to serve `bytes` at the offset of each of `lanes`.
unsigned countLdsPasses(const MemoryTiming& timing, uint64_t lanes, const uint32_t* offsets, unsigned bytes,
                        LdsUse use);
}  // namespace swell::sim
