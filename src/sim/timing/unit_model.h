#pragma once

#include <memory>
#include <vector>

#include "sim/timing/wave_replay.h"

namespace swell::sim {
constexpr unsigned kSimdsInUnit = 4;

/// How many workgroups of the launch a compute unit or a workgroup processor holds at once.
unsigned workgroupsThatFit(const Dispatch& dispatch);

/// One compute unit, or one workgroup processor, through which workgroups pass. It replays what their waves have
/// already done, so it cannot change a result.
class UnitModel {
 public:
  UnitModel(const Dispatch& dispatch, const Options& options, Program& program, Surroundings surroundings);

  /// Starts a workgroup, with a tape for each of its waves, as soon as there is room for it, and returns when that is.
  uint64_t add(std::vector<Tape> tapes);
  /// Runs the rest, and returns the cycles.
  uint64_t finish();

  /// Sets the stalls and the resident waves.
  void reportStalls(Statistics& statistics) const;
  /// The cycles for which each resource was busy; of the SIMDs, the busiest.
  std::array<double, kResources> busyCycles() const;
  const ComputeUnit& unit() const { return unit_; }

 private:
  static constexpr uint64_t kNever = UINT64_MAX >> 2;

  /// The place of one workgroup.
  struct Slot {
    unsigned liveWaves = 0;
    uint64_t time = 0;  ///< of the latest arrival at the barrier or end of a wave
    std::vector<unsigned> atBarrier;
  };
  /// A wave, as its SIMD's arbiter sees it.
  struct Candidate {
    uint64_t ready = kNever;
    Pipe pipe = Pipe::None;
    uint8_t rank = 0;  ///< lower for a higher priority
    uint16_t wave = 0;
  };
  struct Simd {
    std::vector<Candidate> waves;  ///< the oldest first
    uint64_t freeAt[kPipes] = {}, busy[kPipes] = {};
    uint64_t nextIssue = kNever;
    unsigned winner = 0;

    void arbitrate();
    void occupy(const IssueCost& cost);
  };

  unsigned simdOf(unsigned wave) const;
  bool issueNext();
  void resume(unsigned wave);
  void settle();
  void stop(unsigned wave, WaveReplay::Stop why);

  ComputeUnit unit_;
  const unsigned wavesPerWorkgroup_;
  const UnitShape shape_;
  std::vector<Simd> simds_;
  std::vector<Slot> slots_;
  std::vector<unsigned> freeSlots_;
  std::vector<std::unique_ptr<WaveReplay>> waves_;  ///< those of slot 0, then of slot 1, and so on
  std::vector<unsigned> toResume_;                  ///< waves that have started or left a barrier
};
}  // namespace swell::sim
