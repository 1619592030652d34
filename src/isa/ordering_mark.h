#pragma once

#include <cstdint>
#include <optional>

#include "isa/opcodes.h"

namespace swell {
/// How far an atomic or a fence reaches.
enum class Reach : uint8_t { Wave, Workgroup, Device };

/// Machine code does not show every fence, nor every atomic load and store. Under `compile --sanitize` each gets an
/// instruction that only steps a performance counter, with this in the bits that the hardware ignores.
struct OrderingMark {
  static constexpr Op kOp = Op::SIncperflevel;

  Reach reach = Reach::Device;
  bool isFence = false;  ///< otherwise it speaks of the next access to memory
  bool acquires = false, releases = false;

  constexpr uint16_t pack() const {
    return static_cast<uint16_t>(kSignature | unsigned{releases} << 8 | unsigned{acquires} << 7 |
                                 unsigned{isFence} << 6 | static_cast<unsigned>(reach) << 4);
  }
  static constexpr std::optional<OrderingMark> unpack(uint16_t bits) {
    const unsigned reach = bits >> 4 & 3;
    if ((bits & kSignatureMask) != kSignature || reach > static_cast<unsigned>(Reach::Device)) return std::nullopt;
    return OrderingMark{static_cast<Reach>(reach), (bits >> 6 & 1) != 0, (bits >> 7 & 1) != 0, (bits >> 8 & 1) != 0};
  }

 private:
  static constexpr unsigned kSignature = 0x5a00, kSignatureMask = 0xfe0f;
};
}  // namespace swell
