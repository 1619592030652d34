#pragma once

#include <memory>
#include <vector>

#include "sim/timing/wave_replay.h"

namespace swell::sim {
struct Workgroup;

/// One compute unit, with as many workgroups as fit, through which the whole launch passes. It replays what the waves
/// have already done, so it cannot change a result.
class TimingModel {
 public:
  TimingModel(const Dispatch& dispatch, const Options& options, Program& program);

  /// Starts a workgroup, with a tape for each of its waves, as soon as there is room for it.
  void add(std::vector<Tape> tapes);
  /// Runs the rest, and adds the cycles and the stalls.
  void finish(Statistics& statistics);
  /// Throws an Error before the tapes of workgroups that are still running use up the host's memory.
  static void checkTapeSize(std::span<const std::unique_ptr<Workgroup>> running);

 private:
  struct Slot {
    unsigned liveWaves = 0;
    uint64_t time = 0;  ///< of the latest arrival at the barrier or end of a wave
    std::vector<unsigned> atBarrier;
  };

  void advanceEarliestWave();
  void schedule(unsigned wave);

  ComputeUnit unit_;
  const unsigned wavesPerWorkgroup_;
  std::vector<Slot> slots_;
  std::vector<unsigned> freeSlots_;
  std::vector<std::unique_ptr<WaveReplay>> waves_;  ///< those of slot 0, then of slot 1, and so on
  std::vector<uint64_t> ready_;                     ///< a heap of times, with the wave's number in the low byte
};
}  // namespace swell::sim
