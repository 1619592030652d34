#pragma once

#include <cstring>

#include "sim/host_vectors.h"
#include "sim/wave.h"

// Moves dwords between registers and a place for each lane. A lane's dwords lie side by side in memory, and a
// register's lanes do, so four lanes move as a square that is transposed.
namespace swell::sim {
using Quad [[gnu::vector_size(16)]] = uint32_t;

SWELL_INLINE void transpose(Quad (&quads)[4]) {
  const Quad low01 = __builtin_shufflevector(quads[0], quads[1], 0, 4, 1, 5);
  const Quad low23 = __builtin_shufflevector(quads[2], quads[3], 0, 4, 1, 5);
  const Quad high01 = __builtin_shufflevector(quads[0], quads[1], 2, 6, 3, 7);
  const Quad high23 = __builtin_shufflevector(quads[2], quads[3], 2, 6, 3, 7);
  quads[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
  quads[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
  quads[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
  quads[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

/// Lanes are taken in runs of this many while all of a run are active, and then one by one.
constexpr unsigned kLanesInRun = 16;

/// `placeOf(lane)` may read that lane of the rows.
template <unsigned Dwords, class Place>
SWELL_INLINE void loadDwords(uint64_t lanes, Place placeOf, Row* rows) {
  size_t first = 0;
  for (; !(~lanes & lowBits(kLanesInRun)); lanes >>= kLanesInRun) {
#pragma clang loop unroll(full)
    for (unsigned square = 0; square < kLanesInRun / 4; ++square, first += 4) {
      Quad quads[4] = {};
      for (unsigned lane = 0; lane < 4; ++lane) std::memcpy(&quads[lane], placeOf(first + lane), 4 * Dwords);
      transpose(quads);
      for (unsigned dword = 0; dword < Dwords; ++dword)
        std::memcpy(&rows[dword].lanes[first], &quads[dword], sizeof(Quad));
    }
  }
  for (const unsigned lane : LanesOf(lanes)) {
    const uint8_t* const place = placeOf(first + lane);
    for (unsigned dword = 0; dword < Dwords; ++dword)
      std::memcpy(&rows[dword].lanes[first + lane], place + 4 * dword, 4);
  }
}

/// Of two lanes with one place, the higher wins.
template <unsigned Dwords, class Place>
SWELL_INLINE void storeDwords(uint64_t lanes, Place placeOf, const Row* rows) {
  size_t first = 0;
  for (; !(~lanes & lowBits(kLanesInRun)); lanes >>= kLanesInRun) {
#pragma clang loop unroll(full)
    for (unsigned square = 0; square < kLanesInRun / 4; ++square, first += 4) {
      Quad quads[4] = {};
      for (unsigned dword = 0; dword < Dwords; ++dword)
        std::memcpy(&quads[dword], &rows[dword].lanes[first], sizeof(Quad));
      transpose(quads);
      for (unsigned lane = 0; lane < 4; ++lane) std::memcpy(placeOf(first + lane), &quads[lane], 4 * Dwords);
    }
  }
  for (const unsigned lane : LanesOf(lanes))
    for (unsigned dword = 0; dword < Dwords; ++dword)
      std::memcpy(placeOf(first + lane) + 4 * dword, &rows[dword].lanes[first + lane], 4);
}

/// For one to four dwords.
template <class Place>
SWELL_INLINE void loadDwords(unsigned dwords, uint64_t lanes, Place placeOf, Row* rows) {
  if (dwords == 1) return loadDwords<1>(lanes, placeOf, rows);
  if (dwords == 2) return loadDwords<2>(lanes, placeOf, rows);
  dwords == 3 ? loadDwords<3>(lanes, placeOf, rows) : loadDwords<4>(lanes, placeOf, rows);
}

template <class Place>
SWELL_INLINE void storeDwords(unsigned dwords, uint64_t lanes, Place placeOf, const Row* rows) {
  if (dwords == 1) return storeDwords<1>(lanes, placeOf, rows);
  if (dwords == 2) return storeDwords<2>(lanes, placeOf, rows);
  dwords == 3 ? storeDwords<3>(lanes, placeOf, rows) : storeDwords<4>(lanes, placeOf, rows);
}
}  // namespace swell::sim
