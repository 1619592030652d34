#pragma once

#include <cstdint>
#include <span>

#include "gcn/finish/register_set.h"
#include "gcn/finish/waits/wait.h"
#include "support/small_vector.h"

namespace swell {
/// Whether an access counts down in the order in which it was issued.
enum class Returning : uint8_t { AnyTime, InOrder };

/// Registers that an operation in flight still has to write, or to read.
struct Claim {
  enum Kind : uint8_t {
    Write,
    OrderedWrite,  ///< by a plain vector load, so that a later one may overwrite them without a wait
    Read,
  };
  Reg reg = Reg::None;
  uint8_t dwords = 0;
  Counter counter = Counter::Load;
  Kind kind = Write;
  /// Its operation completes in order with the others that are. If not, only a count of zero shows that it is done.
  bool isOrdered = true;
  /// How many ordered operations on its counter were issued after it, on the path with the fewest.
  uint8_t younger = 0;

  bool overlaps(Reg other, unsigned count) const {
    return number(reg) < number(other) + count && number(other) < number(reg) + dwords;
  }
  uint64_t key() const {
    return uint64_t{number(reg)} << 32 | dwords << 24 | static_cast<unsigned>(counter) << 16 | kind << 8 | isOrdered;
  }
};

/// What may be in flight between two blocks. It is as large as the number of claims, not as the register file.
struct InFlight {
  SmallVector<Claim, 4> claims;  ///< in the order of their keys, each key once
  uint8_t busyCounters = 0;      ///< a bit for each Counter that may be above zero
  bool hasScratchStore = false;

  bool absorb(const InFlight& other);
};

/// Follows what is in flight through a block.
class Scoreboard {
 public:
  explicit Scoreboard(const Target& target);

  void enter(const InFlight& state);
  void leave(InFlight& state);

  bool hasClaims() const { return !entries_.empty(); }
  bool isClaimed(Reg reg, unsigned dwords) const { return claimed_.hasAny(reg, dwords); }
  bool isBusy(Counter counter) const { return busyCounters_ >> static_cast<unsigned>(counter) & 1; }

  /// Strengthens `wait` until the claims on the registers are over, but for those whose kind has a bit in `ignored`.
  void requireReleased(Reg reg, unsigned dwords, unsigned ignored, Wait& wait) const;
  /// The same for every claim of which `matters` holds.
  template <class Predicate>
  void requireReleasedIf(Predicate matters, Wait& wait) const {
    for (const Entry& entry : entries_)
      if (matters(entry.claim)) wait.require(entry.claim.counter, countFor(entry));
  }
  /// Takes the counters that are at zero already out of `wait`.
  void dropIdleCounters(Wait& wait) const;

  void complete(const Wait& wait);
  /// Notes one more operation on a counter.
  void issue(Counter counter, Returning returning);
  /// Gives registers to the last operation that was issued on the claim's counter.
  void claim(Claim claim);

  bool hasScratchStore = false;

 private:
  struct Entry {
    Claim claim;
    uint32_t issuedAt;
  };
  unsigned countFor(const Entry& entry) const {
    const auto counter = static_cast<unsigned>(entry.claim.counter);
    return entry.claim.isOrdered ? std::min(issued_[counter] - entry.issuedAt, weakest_[counter]) : 0;
  }

  std::vector<Entry> entries_;
  RegisterSet claimed_;
  uint32_t issued_[kCounterCount] = {};
  uint32_t weakest_[kCounterCount] = {};
  uint8_t busyCounters_ = 0;
};
}  // namespace swell
