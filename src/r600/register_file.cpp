#include "r600/register_file.h"

#include <algorithm>
#include <bit>

namespace swell::r600 {
namespace {
/// kRegisters for an empty mask.
unsigned lowestOf(RegisterMask mask) {
  return uint64_t(mask) ? std::countr_zero(uint64_t(mask)) : 64 + std::countr_zero(uint64_t(mask >> 64));
}
}  // namespace

void RegisterFile::earmark(Place place, uint32_t lastBlock) {
  earmarked_.add(place);
  earmarkedUntil_[unsigned(place)] = std::max(earmarkedUntil_[unsigned(place)], lastBlock);
}

void RegisterFile::startBlock(uint32_t block) {
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    for (RegisterMask left = earmarked_.byChannel[channel]; left; left &= left - 1) {
      const Place place = placeAt(lowestOf(left), channel);
      if (earmarkedUntil_[unsigned(place)] < block) earmarked_.remove(place);
    }
  }
}

Place RegisterFile::findPlace(unsigned channels, Reserve reserve) const {
  for (const Earmarks earmarks : {Earmarks::Spare, Earmarks::Ignore}) {
    unsigned best = kPlaces;
    // From w down, since stores need x.
    for (unsigned channel = kChannels; channel-- > 0;) {
      if (!(channels >> channel & 1)) continue;
      const unsigned number = lowestOf(available(channel, earmarks, reserve));
      if (number < best / kChannels) best = unsigned(placeAt(number, channel));
    }
    if (best < kPlaces) return Place(best);
  }
  return Place::None;
}

unsigned RegisterFile::findRegister(unsigned channels, unsigned count, Reserve reserve) const {
  for (const Earmarks earmarks : {Earmarks::Spare, Earmarks::Ignore}) {
    // atLeast[n] has the registers with n or more free channels.
    RegisterMask atLeast[kChannels + 1] = {~RegisterMask{0}}, fitting = ~RegisterMask{0};
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      const RegisterMask free = available(channel, earmarks, reserve);
      if (channels >> channel & 1) fitting &= free;
      for (unsigned n = channel + 1; n > 0; --n) atLeast[n] |= atLeast[n - 1] & free;
    }
    if (fitting & atLeast[count]) return lowestOf(fitting & atLeast[count]);
  }
  return kRegisters;
}
}  // namespace swell::r600
