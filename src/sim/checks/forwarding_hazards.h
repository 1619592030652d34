#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/step.h"

namespace swell::sim {
/// The hazards of gfx11 and gfx12. They count vector instructions, not wait states, and s_waitcnt_depctr ends most.
/// The triggers and cures are those of the RDNA manuals and of Mesa's list of errata.
class ForwardingHazards {
 public:
  explicit ForwardingHazards(const Target& target);
  void reset();
  void check(const Step& step) {
    if (step.forwarding == ForwardingRole::None) return;
    if (step.forwarding == ForwardingRole::OrdinaryValu && !transcendentals_) return noteValu(step);
    checkInFull(step);
  }
  static ForwardingRole roleOf(const Step& step, const Target& target);

 private:
  struct IssuedValu {
    const Step* step = nullptr;
    uint32_t execWrites = 0;  ///< by the scalar unit, before it
  };
  /// A bit for each of s0 to VCC's upper half.
  using SgprSet = unsigned __int128;
  static constexpr unsigned kRecentValus = 8;

  const IssuedValu& valuBack(unsigned distance) const { return recent_[(valuCount_ - 1 - distance) % kRecentValus]; }
  void noteValu(const Step& step) {
    recent_[valuCount_++ % kRecentValus] = {&step, execWrites_};
    valusInFlight_ = std::min(valusInFlight_ + 1, unsigned{kRecentValus});
  }
  void checkInFull(const Step& step);
  void applyWait(const Step& step);
  void checkNeighbour(const Step& step) const;
  void checkTranscendentalUse(const Step& step) const;
  void checkPartialForwarding(const Step& step) const;
  void checkDualIssueParity(const Step& step) const;
  void checkSgprReads(const Step& step);
  void noteSgprAccesses(const Step& step);

  const bool hasTransUse_, hasWave64Hazards_, hasSgprReadHazard_, hasParityHazard_;
  IssuedValu recent_[kRecentValus];
  uint64_t valuCount_ = 0;
  unsigned valusInFlight_ = 0;  ///< of the recent ones, since the last wait for them
  uint32_t execWrites_ = 0;
  uint8_t transcendentals_ = 0;  ///< a bit for each of the recent ones, the latest lowest
  SgprSet watched_ = 0;          ///< a write to one of these is not seen in time
  SgprSet masksWrittenByValu_ = 0;
  SgprSet writtenBySalu_ = 0, writtenByValu_ = 0;
  uint32_t writerAddresses_[number(Reg::VccHi) + 1] = {};
};
}  // namespace swell::sim
