#include "sim/simulate.h"

#include "sim/parallel_run.h"
#include "sim/r600/simulate.h"
#include "sim/scheduler.h"
#include "support/default_floats.h"

namespace swell::sim {
namespace {
constexpr uint64_t kMaxWorkgroupSize = 1024, kMaxWorkItems = uint64_t{1} << 48;

void checkRequest(const Launch& launch, const Options& options) {
  if (launch.dimensions < 1 || launch.dimensions > 3)
    fail("a launch has one to three dimensions, not {}", launch.dimensions);
  uint64_t workgroupSize = 1, workItems = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t extent = uint64_t{launch.grid[axis]} * launch.block[axis];
    if (!extent) fail("the grid and the block must be at least 1 in each dimension");
    if ((workgroupSize *= launch.block[axis]) > kMaxWorkgroupSize)
      fail("a workgroup of {} x {} x {} has more than {} work-items", launch.block[0], launch.block[1], launch.block[2],
           kMaxWorkgroupSize);
    if (extent > UINT32_MAX)
      fail("the launch has {} work-items in dimension {}, but the limit is {}", extent, axis, UINT32_MAX);
    if (extent > kMaxWorkItems / workItems) fail("the launch has more than {} work-items", kMaxWorkItems);
    workItems *= extent;
  }
  if (!options.instructionLimit) fail("the instruction limit must be at least 1");
  if (!(options.memoryLatencyScale >= 0 && options.memoryLatencyScale <= 1000))
    fail("the scale of the memory latency must be from 0 to 1000");
}

Statistics runOnGcn(const CodeObject& object, const Launch& launch, const Options& options) {
  Dispatch dispatch(object, launch);
  if (options.tracedWave && *options.tracedWave >= dispatch.waveCount())
    fail("wave {} cannot be traced, because the launch has {}", *options.tracedWave, dispatch.waveCount());
  Statistics statistics{.waveSize = dispatch.target.waveSize, .ldsBytes = dispatch.ldsBytes};
  if (!tryInParallel(dispatch, options, statistics)) {
    Scheduler scheduler(dispatch, options);
    scheduler.run(0, launch.workgroupCount());
    scheduler.addTo(statistics);
  }
  dispatch.hostcall.flushPrintfBuffer(object.printfFormats, options.observer);
  return statistics;
}
}  // namespace

Statistics simulate(std::string_view code, const Launch& launch, const Options& options) {
  const DefaultFloats floats;
  const bool isR600 = isR600Object(code);
  const CodeObject object = isR600 ? CodeObject{} : readCodeObject(code);
  try {
    checkRequest(launch, options);
    return isR600 ? r600::simulate(code, launch, options) : runOnGcn(object, launch, options);
  } catch (Error& error) {
    if (error.function.empty())
      error.function = format("{} '{}'", launch.isShader ? "shader" : "kernel", launch.kernel);
    throw;
  }
}
}  // namespace swell::sim
