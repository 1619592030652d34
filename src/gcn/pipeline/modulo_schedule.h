#pragma once

#include <optional>

#include "gcn/pipeline/dependences.h"

namespace swell {
/// The instructions of a loop body in the order of the kernel, each in a stage. Stage s works on the iteration that
/// began s rounds ago. The loop's test is last, and in stage 0.
struct ModuloSchedule {
  struct Slot {
    uint32_t position;  ///< in LoopBody::insts
    uint32_t stage;
  };
  std::vector<Slot> slots;
  uint32_t stages = 0;
  uint32_t copies = 1;  ///< of the kernel, so that no register with a load in flight has to be moved
  uint32_t intervalCycles = 0;
  uint32_t addedVgprs = 0, addedSgprs = 0;
};

/// How far a load runs ahead of its first use: as far as its latency asks, or as far as the stages allow.
enum class LoadLead : uint8_t { Latency, AllStages };

/// Plans a loop so that its free loads, and what leads to them, run ahead of the rest, which keeps its order.
class ModuloScheduler {
 public:
  ModuloScheduler(const DependenceGraph& graph, uint32_t memoryCycles);

  /// Why no schedule can overlap anything, or nothing.
  std::string_view obstacle() const;
  /// Lower bounds of the interval: a wave issues one instruction at a time; and the longest cycle of dependences.
  uint32_t resourceBound() const { return resourceBound_; }
  uint32_t recurrenceBound() const { return recurrenceBound_; }
  /// The cycles of an iteration that overlaps with no other.
  uint32_t serialCycles() const { return resourceBound_ + loadDepth_ * memoryCycles_; }

  /// The schedule with the least interval from `leastInterval` up, among a fixed number of tries. Cost: linear.
  std::optional<ModuloSchedule> schedule(uint32_t stages, uint32_t leastInterval, LoadLead lead) const;

 private:
  void findEarlyNodes();
  void findBounds();
  bool placeLate(std::vector<int64_t>& times, uint32_t stages, int64_t interval, int64_t loadCycles) const;
  ModuloSchedule describe(const std::vector<int64_t>& times, uint32_t stages, uint32_t interval) const;

  const DependenceGraph& graph_;
  uint32_t memoryCycles_;
  std::vector<uint8_t> isEarly_;
  bool testWaitsForMemory_ = false;
  uint32_t resourceBound_ = 0, recurrenceBound_ = 0;
  uint32_t loadDepth_ = 0;  ///< the most early loads of which each needs the one before
};
}  // namespace swell
