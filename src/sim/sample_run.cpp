#include "sim/sample_run.h"

#include "sim/footprint.h"
#include "sim/scheduler.h"
#include "sim/timing/model.h"

namespace swell::sim {
namespace {
/// A launch runs whole unless it has this many times the workgroups of its sample.
constexpr uint64_t kLeastSaving = 4;

class UndoneWrites {
 public:
  UndoneWrites() = default;
  UndoneWrites(const UndoneWrites&) = delete;
  ~UndoneWrites() { undoLog_.restore(footprint_); }
  Footprint* footprint() { return &footprint_; }

 private:
  UndoLog undoLog_;
  Footprint footprint_{undoLog_};
};
}  // namespace

bool tryAsSample(Dispatch& dispatch, const Options& options, Statistics& statistics) {
  if (!options.runsSample || !options.modelsTime || options.tracedWave || options.checks.any() || !dispatch.kernel)
    return false;
  Scheduler scheduler(dispatch, options);
  TimingModel& timing = *scheduler.timing();
  if (kLeastSaving * timing.sample().size() > dispatch.packet.workgroupCount()) return false;
  timing.expectSample();

  UndoneWrites writes;
  scheduler.engine().footprint = writes.footprint();
  try {
    for (const uint64_t workgroup : timing.sample()) scheduler.run(workgroup, workgroup + 1);
  } catch (const OrderMatters&) {
    return false;
  } catch (const KernelFault&) {
    return false;  // it may only lack what the other workgroups do
  }
  scheduler.finish(statistics);
  return true;
}
}  // namespace swell::sim
