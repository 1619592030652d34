#pragma once

#include <memory>
#include <vector>

#include "sim/executor.h"
#include "sim/workgroup.h"

namespace swell::sim {
class TimingModel;

/// Runs workgroups on one thread: one after another, but several at once where they wait for each other, or where
/// the order is to be shuffled.
class Scheduler {
 public:
  Scheduler(Dispatch& dispatch, const Options& options);
  ~Scheduler();

  /// Runs the workgroups from `first` up to `end` to their end, or throws an Error.
  void run(uint64_t first, uint64_t end);
  /// Adds what has run, and leaves the device what outlasts the dispatch. Nothing may run afterwards.
  void finish(Statistics& statistics);

  Engine& engine() { return engine_; }
  /// Null unless time is modelled.
  TimingModel* timing() { return timing_.get(); }

 private:
  void admit(uint64_t number);
  uint64_t runRoundInOrder();
  uint64_t runRoundShuffled();
  bool retireEnded();
  void reportProgress();
  void waitForHost(uint64_t steps);
  [[noreturn]] void failStuck() const;
  [[noreturn]] void failAtLimit() const;
  KernelFault describeHang(std::string message) const;
  std::vector<const Wave*> wavesIn(Wave::State state) const;
  void noteBlockedWaves(Error& error) const;

  Engine engine_;
  Executor executor_;
  std::unique_ptr<TimingModel> timing_;
  std::vector<std::unique_ptr<Workgroup>> resident_, spare_;
  uint64_t random_ = 0;
  uint64_t stepsRun_ = 0, stepsAtLastEnd_ = 0, stepsAtLastReport_ = 0, workgroupsDone_ = 0, wavesDone_ = 0;
  uint64_t idleRounds_ = 0;  ///< in a row, in which the waves only polled
};

void reportProgress(const Options& options, uint64_t workgroupsDone, uint64_t workgroups);
}  // namespace swell::sim
