#pragma once

#include <bit>
#include <cstdint>

#include "sim/sanitize/sites.h"
#include "sim/wave.h"

namespace swell::sim {
enum class Space : uint8_t { Global, Lds, Private };

/// Neighbouring lanes whose bytes lie end to end, so that a check can take them as one wide access.
struct LaneRun {
  unsigned firstLane, bytes;
};

/// What the lanes of one instruction are about to do in one address space.
struct Access {
  const Wave& wave;
  const Site& site;
  Space space;
  uint64_t lanes;
  unsigned bytes;             ///< for each lane
  uint8_t* const* places;     ///< in the host's memory, by lane
  const uint8_t* base;        ///< of LDS, or of lane 0's private memory
  size_t laneStride;          ///< between two lanes' private memory
  const Row* data = nullptr;  ///< what is written, if the registers hold it as it is
  unsigned dataShift = 0;     ///< of a byte or a half in its register
  uint64_t repeats = 0;       ///< some of the lanes that have the place of a lower one
  uint64_t follows = 0;       ///< some of those whose bytes start where the previous lane's end

  /// Sets `repeats` and `follows`. With several lanes, `places` has room for all of a wave's.
  void findPattern();
  /// Enough to reach every place.
  uint64_t leadingLanes() const { return lanes & ~repeats; }
  /// A run has several lanes only if `bytes` is a power of two.
  template <class Visit>
  [[gnu::always_inline]] void forEachRun(uint64_t chosenLanes, Visit visit) const {
    const uint64_t joined = follows & chosenLanes & chosenLanes << 1;
    for (const unsigned lane : LanesOf(chosenLanes & ~joined))
      visit(LaneRun{lane, (1 + static_cast<unsigned>(std::countr_one(joined >> lane >> 1))) * bytes});
  }

  /// In LDS or private memory.
  uint32_t offset(unsigned lane) const { return static_cast<uint32_t>(places[lane] - (base + lane * laneStride)); }
  uint8_t dataByte(unsigned lane, unsigned at) const {
    return static_cast<uint8_t>(data[at / 4][lane] >> (8 * (at % 4) + dataShift));
  }
};
}  // namespace swell::sim
