// A pass serves a row of banks, for a group of as many lanes as fill it. Lanes of a group that want different words of
// one bank need a pass each. Those that want the same word share it, but for atomics.
#include "sim/timing/lds_banks.h"

#include <algorithm>
#include <bit>

#include "sim/wave.h"

namespace swell::sim {
namespace {
constexpr unsigned kMostBanks = 64;

/// The group that stands in the place of the `size` lanes from `first`.
uint64_t groupAt(unsigned first, unsigned size, WideLdsPasses order) {
  constexpr uint64_t kOfEight[] = {0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000};
  constexpr uint64_t kOfSixteen[] = {kOfEight[0] | kOfEight[3], kOfEight[1] | kOfEight[2]};
  if (order == WideLdsPasses::InOrder) return lowBits(size) << first;
  return (order == WideLdsPasses::OfEight ? kOfEight : kOfSixteen)[first % 32 / size] << first / 32 * 32;
}

unsigned passesOfGroup(uint64_t lanes, const uint32_t* offsets, unsigned width, unsigned banks, LdsUse use) {
  uint32_t words[64];
  uint8_t wordsOfBank[kMostBanks] = {}, most = 0;
  unsigned count = 0;
  for (const unsigned lane : LanesOf(lanes)) {
    const uint32_t word = offsets[lane] >> std::countr_zero(width);
    uint8_t& inBank = wordsOfBank[word & (banks - 1)];
    if (inBank && use != LdsUse::Atomic && std::find(words, words + count, word) != words + count) continue;
    words[count++] = word;
    most = std::max(most, ++inBank);
  }
  return most;
}
}  // namespace

unsigned countLdsPasses(const MemoryTiming& timing, uint64_t lanes, const uint32_t* offsets, unsigned bytes,
                        LdsUse use) {
  const unsigned width = std::bit_ceil(std::max(bytes, 4U)), size = 4 * timing.ldsBanks / width;
  const WideLdsPasses order = width == 16 && use == LdsUse::Read ? timing.wideLdsPasses : WideLdsPasses::InOrder;
  unsigned passes = 0;
  for (unsigned first = 0; first < (lanes >> 32 ? 64U : 32U); first += size)
    passes += passesOfGroup(lanes & groupAt(first, size, order), offsets, width, size, use);
  return passes;
}
}  // namespace swell::sim
