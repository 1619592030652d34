#pragma once

#include <cstdint>
#include <vector>

#include "sim/dispatch.h"
#include "sim/simulate.h"

namespace swell::sim {
class Footprint;
struct Wave;

/// A barrier or a semaphore of the global wave sync unit.
struct GwsResource {
  bool isInitialised = false;
  int64_t counter = 0;
  std::vector<Wave*> waiting;
};

/// What the workgroups that one thread runs have in common.
struct Device {
  Device(Dispatch& dispatch, const Options& options)
      : dispatch(dispatch), options(options), faultsLeft(dispatch.launch.faults) {}

  Dispatch& dispatch;
  const Options& options;
  InjectedFaults faultsLeft;
  std::vector<GwsResource> gws;
  Footprint* footprint = nullptr;  ///< set while other threads run other workgroups

  // Together these tell a workgroup that waits for another from one that is merely slow.
  bool hasPolled = false;
  bool hasChangedMemory = false;

  /// For an operation whose effect depends on the order of the workgroups. Beside other threads, it does not return.
  void requireOrder() const;
};
}  // namespace swell::sim
