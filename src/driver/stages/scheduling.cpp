#include "driver/pass.h"
#include "schedule/schedule.h"

namespace swell {
std::span<const Pass> schedulingPasses() {
  static constexpr Pass kPasses[] = {{"machine-scheduler", scheduleInstructions, Pass::When::Optimising}};
  return kPasses;
}
}  // namespace swell
