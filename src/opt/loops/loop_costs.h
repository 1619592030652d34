#pragma once

#include <vector>

#include "analysis/trip_count.h"

namespace swell {
/// What one trip round a loop holds, without the loops inside it.
struct LoopCost {
  uint64_t instructions = 0;  ///< all that a copy of its blocks takes
  uint64_t work = 0;          ///< those that become machine instructions
  uint64_t unrolledWork = 0;  ///< those of them that would remain if the counters were constants
  /// Whether its counter picks an element of a private array, here or in an inner loop. The array then stays in memory,
  /// or takes register indexing, unless the loop is unrolled.
  bool indexesPrivateArray = false;
  bool indexesLds = false;  ///< likewise, so that unrolling would make offsets of the addresses
  bool isConvergent = false;
};

/// `exits` has an entry for each loop of `nest`, and so has the result. Cost: linear.
std::vector<LoopCost> estimateLoopCosts(const Function& function, const LoopNest& nest,
                                        const std::vector<std::optional<CountedExit>>& exits);
}  // namespace swell
