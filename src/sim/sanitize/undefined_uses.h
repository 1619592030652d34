#pragma once

#include <unordered_map>

#include "sim/sanitize/reporter.h"
#include "sim/sanitize/undefined_bits.h"
#include "sim/sanitize/variables.h"

namespace swell::sim {
enum class Use : uint8_t { Branch, Address, Store, Atomic, Control };

/// Remembers the loads that have read uninitialised memory, and reports where their values are used.
class UndefinedUses {
 public:
  UndefinedUses(const Variables& variables, Reporter& reporter) : variables_(variables), reporter_(reporter) {}

  /// `lanes` of the access read memory that nothing has written, each from its `skippedBytes` on.
  Origin noteRead(const Access& access, uint64_t lanes, unsigned skippedBytes);
  void report(const Wave& wave, uint32_t address, uint64_t lanes, Use use, Origin origin);

 private:
  /// The latest time that one instruction read such memory.
  struct Read {
    uint32_t address;
    Actor actor;  ///< the first of `lanes`
    uint64_t lanes;
    Spot spot;                                 ///< of that lane
    std::array<int64_t, kMaxLanes> distances;  ///< from there to where each lane read
  };

  const Variables& variables_;
  Reporter& reporter_;
  std::vector<Read> reads_;
  std::unordered_map<uint32_t, uint32_t> numbers_;  ///< by address, as Origin has them
};
}  // namespace swell::sim
