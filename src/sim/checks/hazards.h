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
  /// Which rules a chip has.
  enum class Kind : uint8_t { WaitStates, Forwarding };

  explicit Hazards(const Target& target) : target_(target), forwarding_(target) {}
  void reset();
  void check(Step& step, HazardMemo& memo);

  Kind kind() const { return target_.hasForwardingHazards ? Kind::Forwarding : Kind::WaitStates; }
  bool followsGws() const { return gws_; }
  /// `check` for a step that is no GWS operation and follows none, on a chip of that kind.
  template <Kind Known>
  [[gnu::always_inline]] void checkAs(Step& step, HazardMemo& memo) {
    if constexpr (Known == Kind::Forwarding) return forwarding_.check(step);
    // The shift drops an instruction from the signature when it leaves the history.
    signature_ = signature_ << 2 ^ step.signature;
    if (step.safeRun != signature_) checkRun(step, memo);
    history_[count_++ % kHistory] = &step;
  }

 private:
  /// Each instruction is at least one wait state, and no rule asks for more than 19.
  static constexpr unsigned kHistory = 32;

  const Step* back(unsigned distance) const {
    return distance < count_ ? history_[(count_ - 1 - distance) % kHistory] : nullptr;
  }
  void checkRun(Step& step, HazardMemo& memo) const;
  void checkWaitStates(const Step& step) const;
  void checkReplayableClause(const Step& step) const;

  const Target& target_;
  const Step* gws_ = nullptr;  ///< the last step, if that was a GWS operation
  const Step* history_[kHistory] = {};
  uint64_t count_ = 0, signature_ = 0;
  ForwardingHazards forwarding_;
};
}  // namespace swell::sim
