#pragma once

#include <cstdint>
#include <span>

namespace swell::sim {
/// Fills memory whose first content is undefined. The same seed gives the same bytes.
void fillWithGarbage(std::span<uint8_t> bytes, uint64_t seed);

/// A well-mixed function of its argument, for garbage, shuffles and signatures.
constexpr uint64_t scramble(uint64_t value) {
  value = (value + 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
  value = (value ^ value >> 32) * 0xd6e8feb86659fd93;
  return value ^ value >> 32;
}
}  // namespace swell::sim
