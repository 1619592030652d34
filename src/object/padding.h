#pragma once

#include <bit>
#include <cstdint>

#include "isa/op_info.h"

namespace swell {
/// s_nop 0, which fills the gaps that alignment leaves in code.
constexpr uint32_t kNopWord = 0xbf800000;

/// What follows the last function, so that prefetching instructions stays within the object.
struct TailPadding {
  unsigned alignLog2 = 2, dwords = 0;
  uint32_t word = kNopWord;
};

inline TailPadding tailPadding(const Target& target) {
  constexpr uint32_t kCodeEndWord = 0xbf9f0000;
  if (!target.linesPrefetched) return {};
  return {static_cast<unsigned>(std::countr_zero(target.codeLineBytes)),
          target.linesPrefetched * target.codeLineBytes / 4U, hasOp(target, Op::SCodeEnd) ? kCodeEndWord : kNopWord};
}
}  // namespace swell
