#pragma once

#include <cstring>

#include "sim/semantics/lane_moves.h"
#include "sim/semantics/lane_rows.h"

// Moves a byte or a half between a register and a place for each lane.
namespace swell::sim {
template <class Visit>
SWELL_INLINE void forEachLaneInRuns(uint64_t lanes, Visit visit) {
  size_t first = 0;
  for (; !(~lanes & lowBits(kLanesInRun)); lanes >>= kLanesInRun, first += kLanesInRun) {
#pragma clang loop unroll(full)
    for (unsigned lane = 0; lane < kLanesInRun; ++lane) visit(first + lane);
  }
  for (const unsigned lane : LanesOf(lanes)) visit(first + lane);
}

template <class Element, class Place>
SWELL_INLINE void loadElements(uint64_t lanes, Place placeOf, Row& values) {
  forEachLaneInRuns(lanes, [&](size_t lane) {
    Element element = 0;
    std::memcpy(&element, placeOf(lane), sizeof element);
    values.lanes[lane] = element;
  });
}

/// What each of `lanes` reads, extended to a dword. The others get zero.
template <class Place>
SWELL_INLINE Row readNarrow(const OpInfo& info, unsigned bytes, uint64_t lanes, Place placeOf) {
  Row values = {};
  bytes == 1 ? loadElements<uint8_t>(lanes, placeOf, values) : loadElements<uint16_t>(lanes, placeOf, values);
  if (info.has(Trait::SignExtends))
    for (const uint32_t sign = 1U << (8 * bytes - 1); uint32_t& value : values.lanes) value = (value ^ sign) - sign;
  return values;
}

/// Puts what was read into the active lanes of a register, or into the half of it that the instruction names.
SWELL_INLINE void receiveNarrow(const Wave& wave, const OpInfo& info, Row& values, Row& to) {
  if (info.has(Trait::D16)) {
    const unsigned shift = info.has(Trait::D16High) ? 16 : 0;
    const uint32_t written = 0xffffU << shift;
    // With ECC on, a register is only ever written whole.
    const bool hasEcc = wave.target.sramecc == Setting::On || wave.target.sramecc == Setting::Any;
    const uint32_t kept = hasEcc ? 0 : ~written;
    for (unsigned first = 0; first < wave.laneCount; first += kLaneGroup)
      groupAt(values, first) = (groupAt(to, first) & kept) | (groupAt(values, first) << shift & written);
  }
  writeLanes(to, values, wave.exec());
}

template <class Element, class Place>
SWELL_INLINE void storeElements(uint64_t lanes, Place placeOf, const Row& from, unsigned shift) {
  forEachLaneInRuns(lanes, [&](size_t lane) {
    const auto element = static_cast<Element>(from.lanes[lane] >> shift);
    std::memcpy(placeOf(lane), &element, sizeof element);
  });
}

/// Of two lanes with one place, the higher wins.
template <class Place>
SWELL_INLINE void storeNarrow(const OpInfo& info, unsigned bytes, uint64_t lanes, Place placeOf, const Row& from) {
  const unsigned shift = info.has(Trait::D16High) ? 16 : 0;
  if (bytes == 1) return storeElements<uint8_t>(lanes, placeOf, from, shift);
  storeElements<uint16_t>(lanes, placeOf, from, shift);
}
}  // namespace swell::sim
