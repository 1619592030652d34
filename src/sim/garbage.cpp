#include "sim/garbage.h"

#include <cstring>

#include "sim/host_vectors.h"

namespace swell::sim {
void fillWithGarbage(std::span<uint8_t> bytes, uint64_t seed) {
  constexpr uint64_t kStride = 0x9e3779b97f4a7c15;
  const size_t words = bytes.size() / sizeof(uint64_t);
  const uint64_t last = runVectorised([=, to = bytes.data()] {
    uint64_t state = scramble(seed);
    for (size_t index = 0; index < words; ++index) {
      state += kStride;
      const uint64_t word = state ^ state >> 29;
      std::memcpy(to + index * sizeof word, &word, sizeof word);
    }
    return state;
  });
  for (size_t at = words * sizeof(uint64_t); at < bytes.size(); ++at)
    bytes[at] = static_cast<uint8_t>(scramble(last + at) | 1);
}
}  // namespace swell::sim
