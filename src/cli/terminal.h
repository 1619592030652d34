#pragma once

#include <ctime>

#include "swell/swell.h"

namespace swell {
/// Prints what a kernel prints and, on a terminal, how far a long run has come.
class Terminal {
 public:
  Terminal();

  swell_listener listener();
  bool isInteractive() const { return isInteractive_; }
  /// Makes way for other output.
  void finish();

 private:
  void clearProgress();
  void showProgress(uint64_t done, uint64_t all);

  bool isInteractive_, showsProgress_ = false;
  std::time_t nextReport_;
};
}  // namespace swell
