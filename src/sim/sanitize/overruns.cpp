#include "sim/sanitize/overruns.h"

#include <algorithm>

namespace swell::sim {
namespace {
bool liesWithinVariable(const GuardedZone& zone, uint32_t offset, uint32_t bytes) {
  const PlacedVariable& variable = zone.nearestTo(offset);
  const uint32_t at = offset - zone.baseBytes;
  return at >= variable.offsetBytes && at + bytes <= variable.endBytes();
}

/// The usual case, which spares the search for each lane.
bool staysInOneVariable(const Access& access, uint32_t bytes, const Variables& variables) {
  uint32_t lowest = UINT32_MAX, highest = 0;
  access.forEachRun(access.leadingLanes(), [&](LaneRun run) {
    lowest = std::min(lowest, access.offset(run.firstLane));
    highest = std::max(highest, access.offset(run.firstLane) + run.bytes - access.bytes);
  });
  const GuardedZone* const zone = variables.zoneAt(access.space, lowest);
  return zone ? liesWithinVariable(*zone, lowest, highest - lowest + bytes) : lowest == highest;
}
}  // namespace

uint64_t findOverruns(const Access& access, const Step& step, const Variables& variables, Reporter& reporter) {
  const bool writes = step.info->has(Trait::Stores);
  const uint32_t bytes = writes && !step.info->has(Trait::Atomic) ? access.bytes : 1;
  if (staysInOneVariable(access, bytes, variables)) return 0;

  uint64_t overrunning = 0;
  for (const unsigned lane : LanesOf(access.lanes)) {
    const GuardedZone* const zone = variables.zoneAt(access.space, access.offset(lane));
    if (!zone || liesWithinVariable(*zone, access.offset(lane), bytes)) continue;
    overrunning |= laneBit(lane);
    reporter.report(Check::Bounds, step.address, 0, 1, [&] {
      const Spot spot = variables.spotOf(access, lane);
      const uint32_t sizeBytes = zone->nearestTo(access.offset(lane)).sizeBytes;
      const std::string action =
          format("{} {} at offset {}", writes ? "writes" : "reads", countBytes(access.bytes), spot.offsetBytes);
      return Finding{.variable = spot.variable,
                     .message = format("{} out of the bounds of {}, which has {}", writes ? "write" : "read",
                                       spot.variable, countBytes(sizeBytes)),
                     .remedy = "keep the index within the array, or make the array larger",
                     .events = {reporter.eventOf(actorOf(access.wave, lane), step.address, action)}};
    });
  }
  return overrunning;
}
}  // namespace swell::sim
