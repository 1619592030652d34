#pragma once

#include <cstdint>
#include <unordered_map>

namespace swell::sim {
/// What becomes of the lines that an instruction is the first on its unit to ask for, given that other units ask too.
/// Each figure is a fraction of those lines. By default no other unit wants them.
struct Sharing {
  /// Those that it waits for beyond the second level, and beyond the last cache. A line that another unit is just
  /// fetching comes no sooner for that.
  double level2Misses = 1, lastCacheMisses = 1;
  /// This unit's part of their way from the last cache, and from memory.
  double lastCacheTraffic = 1, memoryTraffic = 1;
};

/// What the rest of the card does to the one unit that is modelled.
struct Surroundings {
  unsigned busyUnits = 1;  ///< which divide the card's bandwidths among them
  /// The part of each shared cache that holds lines of use to this unit.
  double arrayCachePart = 1, level2Part = 1, lastCachePart = 1;
  std::unordered_map<uint32_t, Sharing> sharing;  ///< by the address of the instruction
};
}  // namespace swell::sim
