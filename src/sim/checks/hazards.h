#pragma once

#include <array>
#include <cstdint>

#include "sim/checks/forwarding_hazards.h"
#include "sim/step.h"

namespace swell::sim {
/// Signatures of runs of instructions that have passed the check, so that a loop pays for it once.
using HazardMemo = std::array<uint64_t, 8192>;

/// Faults where an instruction follows another more closely than the hardware, which does not check, allows.
class Hazards {
 public:
  explicit Hazards(const Target& target) : target_(target), forwarding_(target) {}
  void reset();
  void check(const Step& step, HazardMemo& memo);

 private:
  /// Each instruction is at least one wait state, and no rule asks for more than 19.
  static constexpr unsigned kHistory = 32;

  const Step* back(unsigned distance) const {
    return distance < count_ ? history_[(count_ - 1 - distance) % kHistory] : nullptr;
  }
  void checkWaitStates(const Step& step) const;
  void checkReplayableClause(const Step& step) const;

  const Target& target_;
  const Step* history_[kHistory] = {};
  uint64_t count_ = 0, signature_ = 0;
  ForwardingHazards forwarding_;
};
}  // namespace swell::sim
