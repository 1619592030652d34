#pragma once

#include <cstdint>

namespace swell::hsa {
constexpr uint32_t kMostQueues = 128;
constexpr uint32_t kSmallestQueue = 64, kLargestQueue = 1 << 17;  ///< in packets
}  // namespace swell::hsa
