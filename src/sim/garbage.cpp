#include "sim/garbage.h"

#include <cstring>

namespace swell::sim {
void fillWithGarbage(std::span<uint8_t> bytes, uint64_t seed) {
  uint64_t state = scramble(seed);
  size_t at = 0;
  for (; at + sizeof state <= bytes.size(); at += sizeof state) {
    state += 0x9e3779b97f4a7c15;
    const uint64_t word = state ^ state >> 29;
    std::memcpy(bytes.data() + at, &word, sizeof word);
  }
  for (; at < bytes.size(); ++at) bytes[at] = static_cast<uint8_t>(scramble(state + at) | 1);
}
}  // namespace swell::sim
