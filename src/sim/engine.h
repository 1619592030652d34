#pragma once

#include <cstdint>
#include <vector>

#include "sim/dispatch.h"
#include "sim/simulate.h"

namespace swell::sim {
class Footprint;
class Sanitizer;

/// What the workgroups that one thread runs have in common.
struct Engine {
  Engine(Dispatch& dispatch, const Options& options);

  Dispatch& dispatch;
  const Options& options;
  MemoryView memory;
  InjectedFaults faultsLeft;
  std::vector<GwsResource> gws;
  Footprint* footprint = nullptr;  ///< set where what these workgroups write may have to be undone
  bool hasOtherThreads = false;    ///< that run other workgroups
  Sanitizer* sanitizer = nullptr;  ///< set if it has checks to make

  // Together these tell a workgroup that waits for another from one that is merely slow.
  bool hasPolled = false;
  bool hasChangedMemory = false;

  /// For an operation whose effect depends on the order of the workgroups. Beside other threads, it does not return.
  void requireOrder() const;
  /// For an operation that cannot be undone. With a footprint, it does not return.
  void requireFinalRun() const;
  /// What the wave's clocks show.
  uint64_t readClock(const Wave& wave);
  /// Answers a wave that calls for the host.
  void interrupt();
};
}  // namespace swell::sim
