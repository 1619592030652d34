#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "ir/function.h"
#include "target/target.h"

namespace swell {
/// The counters of operations in flight, as gfx12 has them. Older chips fold some into others: see `counterOn`.
enum class Counter : uint8_t { Load, Store, Sample, Bvh, Lds, Scalar, Export };
constexpr unsigned kCounterCount = 7;

/// The counter that does the job of `counter` on the target.
inline Counter counterOn(const Target& target, Counter counter) {
  if (target.hasSplitCounters) return counter;
  if (counter == Counter::Scalar) return Counter::Lds;
  if (counter == Counter::Store && target.hasStoreCounter) return counter;
  return counter < Counter::Lds ? Counter::Load : counter;
}

/// The largest count that a wait can name without meaning "do not wait".
unsigned weakestCount(const Target& target, Counter counter);

/// For each of the target's own counters, how many operations may stay in flight.
class Wait {
 public:
  static constexpr uint8_t kAny = 0xff;

  Wait() { counts_.fill(kAny); }
  uint8_t operator[](Counter counter) const { return counts_[static_cast<unsigned>(counter)]; }
  bool waitsFor(Counter counter) const { return (*this)[counter] != kAny; }
  bool empty() const { return counts_ == Wait().counts_; }

  void require(Counter counter, unsigned count) {
    uint8_t& held = counts_[static_cast<unsigned>(counter)];
    held = static_cast<uint8_t>(std::min<unsigned>(held, count));
  }
  void require(const Wait& other) {
    for (unsigned at = 0; at < counts_.size(); ++at) counts_[at] = std::min(counts_[at], other.counts_[at]);
  }
  void drop(Counter counter) { counts_[static_cast<unsigned>(counter)] = kAny; }

 private:
  std::array<uint8_t, 8> counts_;
};

/// `Inst::variant` of a wait that the memory model asks for: it may go where nothing is in flight.
constexpr uint16_t kOptionalWait = 1;

/// What a hardware instruction waits for, which for most is nothing.
Wait waitOf(const Inst& inst, const Target& target);

/// The fewest instructions that perform `wait`.
SmallVector<Inst*, 6> createWait(Function& function, const Target& target, Wait wait);
}  // namespace swell
