#pragma once

#include <unordered_map>
#include <vector>

#include "sim/program.h"
#include "sim/simulate.h"
#include "sim/timing/issue_cost.h"
#include "sim/timing/memory_system.h"
#include "sim/timing/tape.h"

namespace swell::sim {
/// An instruction, with what one replay knows of it.
struct TimedStep {
  const Step& step;
  const IssueCost cost;
  const Sharing sharing;
  TimedStep* successor = nullptr;  ///< the one that came after it last time
  uint64_t executions = 0;
  Stalls stalls = {};
};

/// What the replays of all waves share.
struct ComputeUnit {
  ComputeUnit(const Target& target, UnitShape shape, Program& program, const Options& options,
              Surroundings surroundings);

  TimedStep& stepAt(uint32_t address);

  const Target& target;
  Program& program;
  const Timing& timing;
  const Surroundings surroundings;
  MemorySystem memory;
  std::unordered_map<uint32_t, TimedStep> steps;  ///< by address
};

/// One wave on its way through its tape. It issues in order.
class WaveReplay {
 public:
  /// Which of the unit's vector caches and halves of the LDS serve it.
  struct Home {
    uint8_t vectorCache, lds;
  };
  WaveReplay(ComputeUnit& unit, Home home, Tape tape, uint64_t start);

  enum class Stop : uint8_t { AtPipe, AtBarrier, Ended };
  /// Goes through the instructions that need no pipeline, and waits for the operands of the next one.
  Stop advance();
  /// The instruction at which `advance` has stopped for its pipeline.
  const IssueCost& next() const { return current_->cost; }
  /// Issues that instruction, once the pipeline is free at `time`.
  void issue(uint64_t time);
  void leaveBarrier(uint64_t time) { stallUntil(time, Stall::Barrier); }

  /// When the wave can go on; once it has ended, when its last access is complete.
  uint64_t time() const { return time_; }
  unsigned priority() const { return priority_; }

 private:
  struct Pending {
    uint64_t done;
    Stall cause;
  };
  /// The guarding counters, then that of stores.
  static constexpr unsigned kStores = kCounters, kScalarRegs = 256;

  void stallUntil(uint64_t time, Stall cause);
  void fetch();
  void retire();
  unsigned vectorCounterOf(const Step& step) const;
  void awaitCounter(unsigned counter, unsigned count);
  uint64_t readyForScalarUnit(const Step& step) const;
  uint64_t readyForLanes(const Step& step) const;
  void awaitOperands(const Step& step);
  void issueControl(const Step& step);
  void issueScalar(const Step& step);
  void issueVector(const Step& step);
  void issueMemory(const Step& step, std::span<const uint32_t> words);
  void count(unsigned counter, uint64_t done, Stall cause);

  ComputeUnit& unit_;
  const Handovers handovers_;
  const Home home_;
  uint8_t priority_ = 0;
  Tape tape_;
  size_t position_ = 0;  ///< after the word of `current_`
  TimedStep* current_ = nullptr;
  uint64_t time_;
  /// When the latest result is complete: of the vector unit, of that into an SGPR, and of the scalar unit. 0 for none.
  uint64_t lastVectorResult_ = 0, lastSgprFromVector_ = 0, lastScalarResult_ = 0;
  std::vector<Pending> pending_[kCounters + 1];  ///< by rising time
  uint64_t ready_[kRegCount] = {};               ///< for the vector unit
  uint64_t readyForScalar_[kScalarRegs] = {};    ///< of what the scalar unit has written
};
}  // namespace swell::sim
