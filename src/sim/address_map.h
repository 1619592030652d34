#pragma once

#include <cstdint>

// The flat addresses that are not global memory. Memory hands out none of them.
namespace swell::sim {
constexpr uint64_t kLdsAperture = uint64_t{1} << 48;
constexpr uint64_t kScratchAperture = uint64_t{2} << 48;

/// Where a scratch descriptor points. The scratch of a wave lies at that wave's offset from here, with the
/// dwords of its lanes interleaved.
constexpr uint64_t kScratchBacking = uint64_t{0xc} << 44;
/// The first word of the flat scratch initialiser, where that is no address.
constexpr uint32_t kFlatScratchOffset = 0x40000;
}  // namespace swell::sim
