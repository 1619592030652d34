#pragma once

#include <vector>

#include "ir/function.h"

namespace swell {
struct Target;

struct FreePair {
  Reg first = Reg::None;
  bool isUsedElsewhere = false;
};

/// Finds SGPR pairs that may be overwritten between blocks of allocated code.
class FreeSgprs {
 public:
  FreeSgprs(const Function& function, const Target& target);

  /// One that the function never names if there is one, or else one that is dead there. Throws an Error if all are
  /// live.
  FreePair onEntryTo(BlockId block) const;

 private:
  using Pairs = uint64_t;  ///< a bit for each
  struct Halves {
    Pairs low = 0, high = 0;
  };
  void findLiveRegisters(const Function& function);

  Pairs allowed_ = 0, unused_ = 0;
  std::vector<Halves> liveIn_;
};
}  // namespace swell
