#pragma once

#include <vector>

#include "sim/program.h"
#include "sim/simulate.h"
#include "sim/timing/memory_system.h"
#include "sim/timing/tape.h"

namespace swell::sim {
/// When each pipeline of one SIMD is free.
struct Simd {
  uint64_t scalar = 0, vector = 0, transcendental = 0, matrix = 0, lds = 0, vectorMemory = 0;
};

/// What the replays of all waves share.
struct ComputeUnit {
  ComputeUnit(const Target& target, Program& program, const Options& options);

  /// Counts cycles for which the instruction at `address` could not issue.
  void addStall(uint32_t address, Stall cause, uint64_t cycles);

  const Target& target;
  Program& program;
  const Timing& timing;
  MemorySystem memory;
  std::vector<Simd> simds;
  Stalls stalls = {};
  bool profiles;
  std::vector<Stalls> stallsByAddress;  ///< in dwords
};

/// One wave on its way through its tape. It issues in order.
class WaveReplay {
 public:
  WaveReplay(ComputeUnit& unit, Simd& simd, Tape tape, uint64_t start);

  enum class Stop : uint8_t { Later, AtBarrier, Ended };
  /// Issues instructions until one that needs a shared unit is ready only after `horizon`, when another wave is.
  Stop advance(uint64_t horizon);
  void leaveBarrier(uint64_t time) { stallUntil(time, Stall::Barrier); }
  /// When the wave can go on; once it has ended, when its last access is complete.
  uint64_t time() const { return time_; }

 private:
  struct Pending {
    uint64_t done;
    Stall cause;
  };
  /// The guarding counters, then that of stores.
  static constexpr unsigned kStores = kCounters;

  void stallUntil(uint64_t time, Stall cause);
  unsigned vectorCounterOf(const Step& step) const;
  void awaitCounter(unsigned counter, unsigned count);
  void awaitOperands(const Step& step);
  void issue(const Step& step, std::span<const uint32_t> words);
  void issueControl(const Step& step);
  void issueArithmetic(const Step& step);
  void issueMemory(const Step& step, std::span<const uint32_t> words);
  void take(uint64_t& pipeline, unsigned cycles);
  void count(unsigned counter, uint64_t done, Stall cause);

  ComputeUnit& unit_;
  Simd& simd_;
  Tape tape_;
  size_t position_ = 0;
  const Step* next_ = nullptr;  ///< set once its operands are ready
  uint32_t address_ = 0;
  uint64_t time_, lastVectorResult_ = 0, lastScalarResult_ = 0;
  std::vector<Pending> pending_[kCounters + 1];  ///< by rising time
  uint64_t ready_[kRegCount] = {};
};
}  // namespace swell::sim
