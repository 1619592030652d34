#pragma once

#include <bit>
#include "isa/buffer_descriptor.h"
#include "sim/memory.h"
#include "sim/sanitize/sanitizer.h"
#include "sim/wave.h"

namespace swell::sim {
/// One access of a vector memory or LDS instruction: first a place for each lane, checked against the bounds of its
/// address space, then the transfer. An active lane that is given no place reads zero and writes nothing.
class LaneAccess {
 public:
  LaneAccess(Wave& wave, const Step& step, unsigned bytes);

  void placeInGlobal(unsigned lane, uint64_t address) {
    if (address - regionAddress_ >= regionLimit_) [[unlikely]] {
      if (tryPlacingInLastDword(lane, address)) return;
      enterRegion(lane, address);
    }
    set(lane, regionData_ + (address - regionAddress_));
    if (isObserved_) observeGlobal(lane, address);
  }
  /// Places all of `lanes` at once if they lie in one buffer, as they mostly do. Otherwise it places none.
  /// `addresses` has a value for each lane of the wave.
  bool tryPlacingInOneBuffer(uint64_t lanes, const uint64_t* addresses);
  void placeInLds(unsigned lane, uint32_t offset);
  void placeActiveInLds(const Row& offsets, uint32_t added);
  void placeInScratch(unsigned lane, uint64_t offset);
  /// The same offset in each active lane.
  void placeActiveInScratch(uint64_t offset);
  /// Takes an address in interleaved scratch as well as a global one.
  void placeByDescriptor(unsigned lane, uint64_t address);

  /// Loads, stores or updates, as the instruction does. `data` is its source with the data, and `skippedDwords` says
  /// how far into its registers this access starts.
  void transfer(unsigned data, unsigned skippedDwords = 0);
  void load(Reg first);
  void store(Reg first);
  /// `second` is the comparand or the like, where the operation has one; `result` may be None.
  void update(Reg data, Reg second, Reg result);
  /// Null for a lane without a place.
  uint8_t* place(unsigned lane) const { return placed_ & laneBit(lane) ? places_[lane] : nullptr; }
  /// Copies what each lane would load to the LDS at M0, one dword apart or four. This access starts `skippedBytes` into
  /// what the instruction loads.
  void loadIntoLds(unsigned skippedBytes);

  /// Loads eight elements in each lane, and transposes them within each eight lanes.
  void loadTransposed(Reg first);

  /// Tells the sanitizer of an access whose caller moves the data itself, by way of `place`.
  void announceConverted() const;
  bool touchesLds() const { return inLds_ != 0; }
  bool touchesMemory() const { return (placed_ & ~inLds_) != 0; }
  /// Faults if a wave of the workgroup has a load in flight into what this access reaches of LDS.
  void checkLoadsToLds() const;
  /// Tells the timing model how the access spreads over the banks of the LDS.
  void recordLdsPasses() const;

 private:
  void set(unsigned lane, uint8_t* place) {
    places_[lane] = place;
    placed_ |= laneBit(lane);
  }
  PlacedLanes placed() const { return {placed_ & ~inLastDword_, inLds_, bytes_, places_}; }
  void enterRegion(unsigned lane, uint64_t address);
  void enter(const Region& region);
  bool mayReachPastEnd(uint64_t address) const;
  bool tryPlacingInLastDword(unsigned lane, uint64_t address);
  void placeInLastDword(unsigned lane, uint8_t* place, unsigned bytesInside);
  uint32_t readLastDword(unsigned lane) const;
  void writeLastDword(unsigned lane, uint32_t value);
  void observeGlobal(unsigned lane, uint64_t address);
  void recordLine(uint64_t address);
  uint64_t modelledScratchAddress(unsigned lane, uint64_t offset) const;
  Row narrowValues() const;

  Wave& wave_;
  const Step& step_;
  const unsigned bytes_;
  const bool isAtomic_;
  bool isWrite_, isObserved_;
  const Region* region_ = nullptr;
  uint8_t* regionData_ = nullptr;
  uint64_t regionAddress_ = 0, regionLimit_ = 0;  ///< the limit is past the last offset at which the access fits
  uint64_t modelledShift_ = 0;                    ///< of that region
  size_t tapeStart_ = 0;
  uint32_t lastLine_ = 0, highestLine_ = 0;  ///< of those on the tape
  uint64_t placed_ = 0, inLds_ = 0;
  uint8_t* places_[kMaxLanes];
  uint64_t inLastDword_ = 0;  ///< the lanes whose dword is only partly within its buffer
  uint8_t bytesInside_[kMaxLanes];
};

inline BufferDescriptor descriptorIn(const Wave& wave, Reg first) {
  return {std::span<const uint32_t, 4>(&wave.scalars[number(first)], 4), wave.target};
}

/// With the instruction's offset.
inline uint32_t ldsAddressInM0(const Wave& wave, const Step& step) {
  return (wave.scalar(Reg::M0) & (std::bit_ceil(wave.target.maxLdsBytes) - 1)) +
         static_cast<uint32_t>(step.inst.mods.offset);
}

/// Counts a vector memory instruction that is no flat one.
void issueVectorMemory(Wave& wave, const Step& step);
/// Whether the hardware counts the instruction with the loads; otherwise it has a counter for stores.
bool countsAsLoad(const Step& step, const Target& target);

/// The value that an atomic leaves in memory. `second` is a comparand or a mask's bits.
uint64_t applyAtomic(Op op, uint64_t old, uint64_t data, uint64_t second, Mode mode);
}  // namespace swell::sim
