#pragma once

#include "target/target.h"

// How many waves fit on a SIMD. Counts of vector registers are those of totalVgprs, and of scalars those of totalSgprs.
namespace swell {
/// Accumulator registers follow the VGPRs, from a multiple of four. In a file of their own, a wave has as many of each.
unsigned totalVgprs(const Target& target, unsigned vgprs, unsigned agprs);
/// With VCC, the XNACK mask and the flat scratch pair, where the chip takes them from the wave's SGPRs.
unsigned totalSgprs(const Target& target, unsigned sgprs, bool usesVcc, bool usesFlatScratch);

unsigned wavesForVgprs(const Target& target, unsigned vgprs);
unsigned wavesForSgprs(const Target& target, unsigned sgprs);
/// As limited by LDS and by the number of workgroups that a compute unit holds.
unsigned wavesForLds(const Target& target, unsigned ldsBytes, unsigned workgroupSize);
/// The fewest with which one workgroup of that size fits.
unsigned minWavesForWorkgroup(const Target& target, unsigned workgroupSize);

/// The most that a wave may have for `waves` to fit: up to 512 with accumulator registers.
unsigned maxVgprsForWaves(const Target& target, unsigned waves);
/// Likewise, but s0 up, with room left for VCC and its kin.
unsigned maxSgprsForWaves(const Target& target, unsigned waves);
}  // namespace swell
