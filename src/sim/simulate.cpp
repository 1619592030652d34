#include "sim/simulate.h"

#include <algorithm>

#include "sim/checks/chip_rules.h"
#include "sim/parallel_run.h"
#include "sim/sample_run.h"
#include "sim/scheduler.h"
#include "support/default_floats.h"

namespace swell::sim {
namespace {
constexpr uint64_t kMaxWorkItems = uint64_t{1} << 48;

Statistics run(Module& module, const Packet& packet, const Options& options) {
  Dispatch dispatch(module, packet);
  applyChipRules(dispatch, options);
  if (options.tracedWave && *options.tracedWave >= dispatch.waveCount())
    fail("wave {} cannot be traced, because the launch has {}", *options.tracedWave, dispatch.waveCount());
  Statistics statistics{.waveSize = dispatch.target.waveSize, .ldsBytes = dispatch.ldsBytes};
  if (!tryAsSample(dispatch, options, statistics) && !tryInParallel(dispatch, options, statistics)) {
    Scheduler scheduler(dispatch, options);
    scheduler.run(0, packet.workgroupCount());
    scheduler.finish(statistics);
  }
  dispatch.device.advanceClock(std::max(statistics.cycles.value_or(0), statistics.steps));
  dispatch.hostcall.flushPrintfBuffer(dispatch.object.printfFormats, options.observer);
  return statistics;
}
}  // namespace

InstructionProfile& Statistics::profileAt(uint64_t address) {
  const auto row = std::ranges::lower_bound(profile, address, {}, &InstructionProfile::address);
  return row != profile.end() && row->address == address ? *row : *profile.insert(row, {.address = address});
}

void checkRequest(const Packet& packet, const Options& options) {
  if (packet.dimensions < 1 || packet.dimensions > 3)
    fail("a launch has one to three dimensions, not {}", packet.dimensions);
  uint64_t workgroupSize = 1, workItems = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (!packet.grid[axis] || !packet.block[axis]) fail("the grid and the block must be at least 1 in each dimension");
    if ((workgroupSize *= packet.block[axis]) > kMaxWorkgroupSize)
      fail("a workgroup of {} x {} x {} has more than {} work-items", packet.block[0], packet.block[1], packet.block[2],
           kMaxWorkgroupSize);
    if (packet.remainder[axis] >= packet.block[axis]) fail("the last workgroup must be smaller than the others");
    const uint64_t extent = packet.workItems(axis);
    if (extent > UINT32_MAX)
      fail("the launch has {} work-items in dimension {}, but the limit is {}", extent, axis, UINT32_MAX);
    if (extent > kMaxWorkItems / workItems) fail("the launch has more than {} work-items", kMaxWorkItems);
    workItems *= extent;
  }
  checkRuleNames(options.toleratedRules);
  if (!options.instructionLimit) fail("the instruction limit must be at least 1");
  if (!(options.memoryLatencyScale >= 0 && options.memoryLatencyScale <= 1000))
    fail("the scale of the memory latency must be from 0 to 1000");
}

Statistics simulate(Module& module, const Packet& packet, const Options& options) {
  const DefaultFloats floats;
  return blamingEntry(packet, [&] {
    checkRequest(packet, options);
    return run(module, packet, options);
  });
}
}  // namespace swell::sim
