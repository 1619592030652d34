#pragma once

#include <cstdint>
#include <string_view>

namespace swell {
struct Target;

/// A product that has a chip: how many units there are, how fast they run, and what they share.
struct Card {
  char chip[8];
  char name[24];
  uint16_t units;  ///< compute units, or workgroup processors where the chip has them
  uint16_t megahertz;
  uint8_t level2Count;      ///< workgroups are dealt to these caches in turn
  uint32_t level2Bytes;     ///< of each
  uint32_t lastCacheBytes;  ///< 0 if there is none
  /// What the whole card attains, in GB/s.
  uint32_t level2Reads, level2Writes, lastCacheBandwidth, memoryBandwidth;
  float launchMicroseconds;  ///< that any launch takes, besides the time of its waves

  double bytesPerCycle(uint32_t gigabytesPerSecond) const { return 1000.0 * gigabytesPerSecond / megahertz; }
};

/// The card that stands for the chip. For a generic target, that of its first member.
const Card& cardOf(const Target& target);
}  // namespace swell
