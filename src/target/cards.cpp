// The sources are named as in timing.cpp. The cards that nobody has measured have their nominal units, clock and
// caches, and bandwidths that are estimated from those.
#include "target/cards.h"

#include <algorithm>

#include "support/error.h"
#include "target/target.h"

namespace swell {
namespace {
constexpr uint32_t kMiB = 1 << 20;

/// Fills in the rest from `memoryBandwidth`, which comes as the peak of the bus. The factors are near those of the
/// measured cards.
constexpr Card estimated(Card card) {
  const uint32_t gigacycles = card.units * card.megahertz / 1000U;
  card.level2Reads = 40 * gigacycles;
  card.level2Writes = 16 * gigacycles;
  card.lastCacheBandwidth = card.lastCacheBytes ? 16 * gigacycles : 0;
  card.memoryBandwidth = card.memoryBandwidth * 85 / 100;
  card.launchMicroseconds = 2;
  return card;
}

// clang-format off
constexpr Card kCards[] = {
    //                                       units  MHz   second level  last cache  reads  writes last  memory launch
    estimated({"gfx803",  "Radeon R9 Fury X",  64,  1050, 1, 2 * kMiB,  0,          0,     0,     0,    512,   0}),
    estimated({"gfx906",  "Instinct MI50",     60,  1725, 1, 4 * kMiB,  0,          0,     0,     0,    1024,  0}),
    estimated({"gfx908",  "Instinct MI100",    120, 1502, 1, 8 * kMiB,  0,          0,     0,     0,    1229,  0}),
              {"gfx90a",  "Instinct MI210",    104, 1700, 1, 8 * kMiB,  0,          4000,  1500,  0,    1400,  1.4F},  // [rrze]
              {"gfx942",  "Instinct MI300X",   304, 2100, 8, 4 * kMiB,  256 * kMiB, 27000, 7050,  7900, 4200,  1.4F},  // [rrze], writes [mt4g]
    estimated({"gfx950",  "Instinct MI355X",   256, 2400, 8, 4 * kMiB,  256 * kMiB, 0,     0,     0,    8000,  0}),
              {"gfx1030", "Radeon RX 6900 XT", 40,  2560, 1, 4 * kMiB,  128 * kMiB, 5100,  1700,  1960, 500,   2.7F},  // [rrze]
    estimated({"gfx1031", "Radeon RX 6700 XT", 20,  2580, 1, 3 * kMiB,  96 * kMiB,  0,     0,     0,    384,   0}),
    estimated({"gfx1032", "Radeon RX 6600 XT", 16,  2590, 1, 2 * kMiB,  32 * kMiB,  0,     0,     0,    256,   0}),
    estimated({"gfx1033", "Van Gogh",          4,   1600, 1, 1 * kMiB,  0,          0,     0,     0,    88,    0}),
    estimated({"gfx1034", "Radeon RX 6500 XT", 8,   2800, 1, 1 * kMiB,  16 * kMiB,  0,     0,     0,    144,   0}),
    estimated({"gfx1035", "Radeon 680M",       6,   2200, 1, 2 * kMiB,  0,          0,     0,     0,    102,   0}),
    estimated({"gfx1036", "Radeon 610M",       1,   2200, 1, kMiB / 4,  0,          0,     0,     0,    83,    0}),
              {"gfx1100", "Radeon RX 7900 XTX", 48, 2500, 1, 6 * kMiB,  96 * kMiB,  6000,  2000,  2300, 650,   2.7F},  // memory [copy]; the rest is the RX 6900 XT's for each unit
    estimated({"gfx1101", "Radeon RX 7800 XT", 30,  2430, 1, 4 * kMiB,  64 * kMiB,  0,     0,     0,    624,   0}),
    estimated({"gfx1102", "Radeon RX 7600",    16,  2655, 1, 2 * kMiB,  32 * kMiB,  0,     0,     0,    288,   0}),
    estimated({"gfx1103", "Radeon 780M",       6,   2700, 1, 2 * kMiB,  0,          0,     0,     0,    90,    0}),
    estimated({"gfx1150", "Radeon 890M",       8,   2900, 1, 2 * kMiB,  0,          0,     0,     0,    120,   0}),
    estimated({"gfx1151", "Radeon 8060S",      20,  2900, 1, 2 * kMiB,  32 * kMiB,  0,     0,     0,    256,   0}),
    estimated({"gfx1152", "Radeon 860M",       4,   3000, 1, 1 * kMiB,  0,          0,     0,     0,    120,   0}),
    estimated({"gfx1153", "Radeon 820M",       1,   2800, 1, 1 * kMiB,  0,          0,     0,     0,    120,   0}),
    estimated({"gfx1200", "Radeon RX 9060 XT", 16,  3130, 1, 4 * kMiB,  32 * kMiB,  0,     0,     0,    320,   0}),
    estimated({"gfx1201", "Radeon RX 9070 XT", 32,  2970, 1, 8 * kMiB,  64 * kMiB,  0,     0,     0,    640,   0}),
};
// clang-format on
}  // namespace

const Card& cardOf(const Target& target) {
  std::string_view chip = target.name;
  if (target.isGeneric()) chip = std::ranges::find(allTargets(), target.name, &Target::genericName)->name;
  const Card* const card = std::ranges::find_if(kCards, [&](const Card& row) { return row.chip == chip; });
  SWELL_CHECK(card != std::end(kCards));
  return *card;
}
}  // namespace swell
