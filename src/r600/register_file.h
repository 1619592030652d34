#pragma once

#include <algorithm>
#include <cstdint>

#include "isa/r600/instructions.h"

namespace swell::r600 {
/// One channel of one register.
enum class Place : uint16_t { None = 0xffff };
constexpr unsigned kPlaces = kRegisters * kChannels;
constexpr unsigned kAllChannels = (1U << kChannels) - 1;

constexpr Place placeAt(unsigned number, unsigned channel) { return Place(number * kChannels + channel); }
constexpr unsigned registerOf(Place place) { return unsigned(place) / kChannels; }
constexpr unsigned channelOf(Place place) { return unsigned(place) % kChannels; }

/// Where lanes note the block that they are headed for: see r600/structure.h. No id arrives there.
constexpr Place kHeadingPlace = placeAt(kWorkItemIdRegister, 3);

/// A bit for each register.
using RegisterMask = __uint128_t;

struct PlaceSet {
  RegisterMask byChannel[kChannels] = {};

  bool has(Place place) const { return byChannel[channelOf(place)] >> registerOf(place) & 1; }
  void add(Place place) { byChannel[channelOf(place)] |= RegisterMask{1} << registerOf(place); }
  void remove(Place place) { byChannel[channelOf(place)] &= ~(RegisterMask{1} << registerOf(place)); }
};

/// Whether a search may take the registers that `setReserveAside` keeps.
enum class Reserve : uint8_t { Spare, Use };

/// Which places hold a value now, and which are best left for a phi and the values that reach it.
class RegisterFile {
 public:
  const PlaceSet& taken() const { return taken_; }
  unsigned takenInFullestChannel() const { return *std::max_element(takenCounts_, takenCounts_ + kChannels); }
  /// How many registers have been in use.
  unsigned extent() const { return extent_; }

  void take(Place place) {
    taken_.add(place);
    ++takenCounts_[channelOf(place)];
    if (registerOf(place) >= extent_) extent_ = registerOf(place) + 1;
  }
  void release(Place place) {
    taken_.remove(place);
    --takenCounts_[channelOf(place)];
  }

  /// Others get the place only as a last resort, up to and in block `lastBlock`.
  void earmark(Place place, uint32_t lastBlock);
  void startBlock(uint32_t block);

  /// Keeps the last two registers for those who may use the reserve: enough for the sources of any one instruction.
  void setReserveAside() { reserve_ = ~RegisterMask{0} << (kRegisters - 2); }

  /// The free place in the lowest register among `channels`, which is a mask; or None.
  Place findPlace(unsigned channels, Reserve reserve) const;
  /// The lowest register with `count` free channels, all of `channels` among them; or kRegisters.
  unsigned findRegister(unsigned channels, unsigned count, Reserve reserve) const;

 private:
  enum class Earmarks : uint8_t { Spare, Ignore };
  /// No earmark pushes a value into these, so that they stay whole for fetches and stores.
  static constexpr RegisterMask kLastRegisters = ~RegisterMask{0} << (kRegisters - 16);

  RegisterMask available(unsigned channel, Earmarks earmarks, Reserve reserve) const {
    if (earmarks == Earmarks::Spare)
      return ~(taken_.byChannel[channel] | earmarked_.byChannel[channel] | kLastRegisters);
    return ~(taken_.byChannel[channel] | (reserve == Reserve::Use ? 0 : reserve_));
  }

  PlaceSet taken_, earmarked_;
  RegisterMask reserve_ = 0;
  uint32_t earmarkedUntil_[kPlaces] = {};
  unsigned takenCounts_[kChannels] = {};
  unsigned extent_ = 0;
};
}  // namespace swell::r600
