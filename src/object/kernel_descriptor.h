#pragma once

#include <cstdint>

#include "target/target.h"

namespace swell {
/// The 64 bytes that tell the dispatcher how to start a kernel's waves, field for field as in memory.
struct KernelDescriptor {
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;  ///< for each lane
  uint32_t kernargBytes = 0;
  uint32_t reserved0 = 0;
  int64_t entryOffsetBytes = 0;  ///< from the descriptor
  uint32_t reserved1[5] = {};
  uint32_t resources3 = 0;  ///< COMPUTE_PGM_RSRC3

  // COMPUTE_PGM_RSRC1
  uint32_t vgprBlocks : 6 = 0;
  uint32_t sgprBlocks : 4 = 0;
  uint32_t priority : 2 = 0;
  uint32_t roundMode32 : 2 = 0;
  uint32_t roundMode16And64 : 2 = 0;
  uint32_t denormalMode32 : 2 = 0;
  uint32_t denormalMode16And64 : 2 = 0;
  uint32_t privileged : 1 = 0;
  uint32_t dx10Clamp : 1 = 0;  ///< another field from gfx12 on
  uint32_t debugMode : 1 = 0;
  uint32_t ieeeMode : 1 = 0;  ///< likewise
  uint32_t reserved2 : 2 = 0;
  uint32_t f16Overflow : 1 = 0;
  uint32_t reserved3 : 2 = 0;
  uint32_t wgpMode : 1 = 0;
  uint32_t memoryOrdered : 1 = 0;
  uint32_t forwardProgress : 1 = 0;

  // COMPUTE_PGM_RSRC2
  uint32_t enablesScratch : 1 = 0;  ///< without architected scratch, also the SGPR with the wave's offset
  uint32_t userSgprs : 5 = 0;
  uint32_t trapHandler : 1 = 0;
  uint32_t workgroupIdX : 1 = 0;
  uint32_t workgroupIdY : 1 = 0;
  uint32_t workgroupIdZ : 1 = 0;
  uint32_t workgroupInfo : 1 = 0;
  uint32_t workItemIds : 2 = 0;  ///< 0: x; 1: x and y; 2: all three
  uint32_t exceptions : 19 = 0;

  // Which user SGPRs there are, in their order.
  uint16_t privateSegmentBuffer : 1 = 0;
  uint16_t dispatchPointer : 1 = 0;
  uint16_t queuePointer : 1 = 0;
  uint16_t kernargPointer : 1 = 0;
  uint16_t dispatchId : 1 = 0;
  uint16_t flatScratchInit : 1 = 0;
  uint16_t privateSegmentSize : 1 = 0;
  uint16_t reserved4 : 3 = 0;
  uint16_t wave32 : 1 = 0;
  uint16_t dynamicStack : 1 = 0;
  uint16_t reserved5 : 4 = 0;

  uint16_t preloadedDwords : 7 = 0;  ///< if any, the firmware enters the kernel kPreloadPrologueBytes further on
  uint16_t preloadOffsetDwords : 9 = 0;
  uint32_t reserved6 = 0;

  /// The unit of vgprBlocks, which is not always that of allocation.
  unsigned vgprBlockSize(const Target& target) const { return target.hasUnifiedVgprs || wave32 ? 8 : 4; }
  /// Accumulator registers included.
  unsigned vgprs(const Target& target) const { return (vgprBlocks + 1U) * vgprBlockSize(target); }
  /// VCC and its kin included. From gfx10 on a wave always has all.
  unsigned sgprs(const Target& target) const { return target.sgprsPerSimd ? (sgprBlocks + 1U) * 8 : 128; }
  /// Where a target has accumulator registers: how many of the vector registers come before them.
  unsigned accumulatorOffset() const { return ((resources3 & 63) + 1) * 4; }
};
static_assert(sizeof(KernelDescriptor) == 64);

constexpr unsigned kPreloadPrologueBytes = 256;
}  // namespace swell
