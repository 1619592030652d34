#pragma once

#include <cstdint>

#include "sim/float_formats.h"

namespace swell::sim {
/// The MODE register. f32 has its own rounding and denormal fields; f16 and f64 share theirs.
struct Mode {
  static constexpr uint32_t kRoundingMask = 0xf, kKeepsAllDenormals = 0xf0, kKeepsF32Denormals = 0x30;
  static constexpr uint32_t kDx10Clamp = 1 << 8, kIeee = 1 << 9, kSaturatesF16 = 1 << 23, kIndexesRegisters = 1 << 27,
                            kSkipsVectors = 1 << 28;
  uint32_t bits = 0;

  bool has(uint32_t flag) const { return bits & flag; }
  Rounding rounding(bool isF32) const { return static_cast<Rounding>(bits >> (isF32 ? 0 : 2) & 3); }
  bool flushesInputs(bool isF32) const { return !(bits >> (isF32 ? 4 : 6) & 1); }
  bool flushesResults(bool isF32) const { return !(bits >> (isF32 ? 5 : 7) & 1); }
};
}  // namespace swell::sim
