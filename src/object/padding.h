#pragma once

#include <cstdint>

#include "target/target.h"

namespace swell {
/// s_nop 0, which fills the gaps that alignment leaves in code.
constexpr uint32_t kNopWord = 0xbf800000;

/// What follows the last function, so that prefetching instructions stays within the object.
struct TailPadding {
  unsigned alignLog2 = 2, dwords = 0;
  uint32_t word = kNopWord;
};

constexpr TailPadding tailPadding(const Target& target) {
  constexpr uint32_t kCodeEndWord = 0xbf9f0000;
  if (target.generation >= Generation::Gfx11) return {7, 96, kCodeEndWord};
  return target.generation == Generation::Gfx9 ? TailPadding{6, 256} : TailPadding{};
}
}  // namespace swell
