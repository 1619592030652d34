#pragma once

#include <utility>

#include "sim/sanitize/access.h"
#include "sim/sanitize/ordering.h"

namespace swell::sim {
class VariableTables;

/// Turns one wave's instructions into the steps of handovers (sim/sanitize/ordering.h).
///
/// Marks name the steps. Code without them is held to what the hardware needs: within a workgroup, every atomic
/// releases and acquires. For the device, a release is a write-back, or on chips that need none a wait for the wave's
/// stores, and an acquire is an invalidation.
class Handovers {
 public:
  Handovers(WaveOrder& order, Sites& sites, VariableTables& tables) : order_(order), sites_(sites), tables_(tables) {}

  /// For an instruction that accesses no memory, before it runs.
  void follow(const Wave& wave, const Step& step);
  /// The mark of the access that is about to run.
  std::optional<OrderingMark> takeMark() { return std::exchange(mark_, std::nullopt); }

  void beforeWrite(const Access& access, const Step& step);
  void afterAtomicRead(const Access& access);

 private:
  void followMark(OrderingMark mark);
  void followCacheControl(const Step& step);
  void releaseAsHardwareDoes(const Target& target);
  bool mayHandOver(const Access& access);

  WaveOrder& order_;
  Sites& sites_;
  VariableTables& tables_;
  std::optional<OrderingMark> mark_;
  bool hasStoresInFlight_ = false;
  bool hasUsedGws_ = false;
};
}  // namespace swell::sim
