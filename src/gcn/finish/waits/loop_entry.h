#pragma once

#include <vector>

#include "gcn/finish/waits/in_flight.h"

namespace swell {
/// Decides which of the loads from before an innermost loop are best waited for outside it. A wait inside runs in
/// every iteration, and there it also drains whatever the iteration before has left in flight.
class LoopEntryWaits {
 public:
  LoopEntryWaits(const Function& function, const Target& target);

  /// Strengthens `wait`, which is for the end of `block`, for the loop that the block leads into, if any.
  void require(BlockId block, const Scoreboard& scoreboard, Wait& wait);

 private:
  struct LoopUse {
    RegisterSet touched, loaded;
    unsigned harmlessCounters = 0;  ///< a bit for each on which the loop only loads what the same iteration uses
  };
  LoopUse survey(uint32_t header) const;

  const Function& function_;
  const Target& target_;
  std::vector<uint32_t> loopEnds_;  ///< for the header of an innermost loop, 1 + its last block; else 0
  uint32_t surveyedHeader_ = ~0U;
  LoopUse surveyed_;
};
}  // namespace swell
