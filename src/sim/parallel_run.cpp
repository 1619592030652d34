#include "sim/parallel_run.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <thread>

#include "sim/footprint.h"
#include "sim/scheduler.h"
#include "support/parallel.h"

namespace swell::sim {
namespace {
constexpr uint64_t kFewestWaves = 64, kBatchesForEachThread = 32;

/// Passes progress on from the calling thread alone, and stops every thread once one has failed.
class Coordinator : public Observer {
 public:
  explicit Coordinator(const Options& options) : options_(options) {}

  bool progress(uint64_t, uint64_t workgroups) override {
    if (options_.observer && std::this_thread::get_id() == caller_ && !options_.observer->progress(done, workgroups))
      isCancelled = isAbandoned = true;
    return !isAbandoned;
  }

  std::atomic<uint64_t> next = 0, done = 0;
  std::atomic<bool> isAbandoned = false, isCancelled = false;

 private:
  const Options& options_;
  const std::thread::id caller_ = std::this_thread::get_id();
};

struct Worker {
  Worker(Dispatch& dispatch, const Options& options, UndoLog& undoLog)
      : footprint(undoLog), scheduler(dispatch, options) {
    scheduler.engine().footprint = &footprint;
    scheduler.engine().hasOtherThreads = true;
  }

  void run(Coordinator& coordinator, uint64_t workgroups, uint64_t batch) {
    std::fesetenv(FE_DFL_ENV);
    try {
      for (uint64_t first; !coordinator.isAbandoned && (first = coordinator.next.fetch_add(batch)) < workgroups;) {
        const uint64_t end = std::min(first + batch, workgroups);
        scheduler.run(first, end);
        coordinator.done += end - first;
      }
    } catch (const OrderMatters&) {
      coordinator.isAbandoned = true;
    } catch (const Error&) {
      coordinator.isAbandoned = true;  // one thread finds the fault that comes first
    }
  }

  Footprint footprint;
  Scheduler scheduler;
};
}  // namespace

bool tryInParallel(Dispatch& dispatch, const Options& options, Statistics& statistics) {
  const uint64_t workgroups = dispatch.packet.workgroupCount();
  const auto threads = static_cast<unsigned>(
      std::min<uint64_t>({options.threads ? options.threads : availableCores(), workgroups, 256}));
  if (threads < 2 || dispatch.waveCount() < kFewestWaves || options.modelsTime || options.shuffleSeed ||
      options.tracedWave || options.checks.any() || !dispatch.kernel)
    return false;

  UndoLog undoLog;
  Coordinator coordinator(options);
  Options workerOptions = options;
  workerOptions.observer = &coordinator;
  std::vector<std::unique_ptr<Worker>> workers;
  for (unsigned index = 0; index < threads; ++index)
    workers.push_back(std::make_unique<Worker>(dispatch, workerOptions, undoLog));
  const uint64_t batch = workgroups / (threads * kBatchesForEachThread) + 1;
  forEachInParallel(threads, threads, [&](size_t index) { workers[index]->run(coordinator, workgroups, batch); });

  if (coordinator.isCancelled) fail("the launch is cancelled");
  bool isValid = !coordinator.isAbandoned;
  Footprint& touched = workers[0]->footprint;
  for (unsigned index = 1; index < threads; ++index) isValid &= touched.mergeDisjoint(workers[index]->footprint);
  if (!isValid || touched.hasAliases()) {
    undoLog.restore(touched);
    return false;
  }
  for (const auto& worker : workers) worker->scheduler.finish(statistics);
  return true;
}
}  // namespace swell::sim
