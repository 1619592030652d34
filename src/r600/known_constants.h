#pragma once

#include "r600/schedule.h"

namespace swell::r600 {
/// The constants that moves on edges have left in registers, for all active lanes. A loop under an if starts its sums
/// from the same zeros that the lanes which skip it need, and those are set before the branch.
class KnownConstants {
 public:
  /// Returns whether the move changes anything.
  bool note(const Candidate& move);
  void forgetWrittenBy(const Schedule& schedule, BlockId block);
  void clear() {
    known_ = {};
    isEmpty_ = true;
  }

 private:
  void forgetWrittenBy(const Group& group);
  void forgetWrittenBy(const FetchInst& fetch);

  PlaceSet known_;
  bool isEmpty_ = true;
  uint32_t bits_[kPlaces];
};
}  // namespace swell::r600
