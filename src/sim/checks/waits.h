#pragma once

#include <cstdint>
#include <vector>

#include <optional>
#include "sim/step.h"

namespace swell::sim {
/// Accesses of one stream complete in the order of their issue; Unordered ones in any order.
enum class Stream : uint64_t { VectorMemory, Lds, Gws, Export, Unordered };
constexpr unsigned kOrderedStreams = 4;

/// `step` has the trait Wait.
WaitRequest waitRequestOf(const Step& step, const Target& target);

/// The accesses of one wave that may still be in flight. Their effects happen at once in the simulator; this follows
/// what the hardware guarantees, and faults where code relies on more.
class Waits {
 public:
  explicit Waits(const Target& target);
  void reset();

  /// Counts an access. With `guards`, its result, or an export's data, is off limits until it is known to be complete.
  void issue(Counter counter, Stream stream, const Step& step, bool guards);
  /// Says that the next vector memory access writes LDS: `bytesPerLane` for each of `lanes`, from `offset` on.
  void noteLoadToLds(const Step& step, uint32_t offset, unsigned bytesPerLane, uint64_t lanes);
  void noteScratchStore(const Step& step) { scratchStoreAddress_ = step.address; }
  void wait(const WaitRequest& request);

  bool hasLoadsToLds() const { return !loadsToLds_.empty(); }
  /// Throws a Fault if a load in flight may write any of those bytes of LDS.
  void checkLdsAccess(unsigned lane, uint32_t offset, unsigned bytes) const;
  /// Throws a Fault if a store to scratch may be in flight.
  void checkScratchStoresAreDone() const;
  /// Throws a Fault if the step touches a register that is off limits.
  void check(const Step& step) const {
    if (guarded_.mayOverlap(step.touched)) checkUses(step);
  }

 private:
  /// It has no padding, which would be copied in overlapping pieces that stall the host.
  struct Access {
    const Step* step;
    uint64_t sequence;  ///< how many of its stream and counter came before it
    Stream stream;
  };
  struct LoadToLds {
    uint64_t sequence, lanes;
    uint32_t address, offset, bytesPerLane;
  };
  struct Queue {
    std::vector<Access> guarded;
    uint64_t issued[kOrderedStreams] = {};
    uint8_t capacity = 0;
  };

  void checkUses(const Step& step) const;
  void examine(const Step& step, const RegisterUse& use, bool isWrite) const;
  void retire(Counter counter, unsigned count);
  template <int Change>
  void mark(std::span<const RegisterUse> uses);
  uint64_t issuedToMemory() const {
    return queues_[static_cast<unsigned>(Counter::VectorMemory)].issued[static_cast<unsigned>(Stream::VectorMemory)];
  }
  Counter merged(Counter counter) const {
    if (hasSplitCounters_) return counter;
    if (counter == Counter::Sample) return Counter::VectorMemory;
    return counter == Counter::Scalar ? Counter::Lds : counter;
  }

  bool hasSplitCounters_;
  RegisterFilter guarded_;  ///< it spares most instructions a closer look
  Queue queues_[kCounters];
  std::vector<LoadToLds> loadsToLds_;
  std::optional<uint32_t> scratchStoreAddress_;
  uint8_t guards_[kRegCount] = {};       ///< how many accesses guard each register
  uint16_t guardsOfFilter_[2][64] = {};  ///< and how many stand behind each bit of `guarded_`
};
}  // namespace swell::sim
