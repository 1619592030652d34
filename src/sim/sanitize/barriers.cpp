#include "sim/sanitize/barriers.h"

#include <algorithm>

#include "sim/sanitize/vector_clock.h"
#include "sim/workgroup.h"

namespace swell::sim {
namespace {
constexpr std::string_view kRemedy = "move the barrier to where every work-item of the workgroup passes it";

uint64_t lanesWithWorkItems(const Workgroup& workgroup, unsigned wave) {
  const Wave& any = workgroup.waves[0];
  return lowBits(workgroup.workItems() - wave * any.laneCount) & any.allLanes;
}

Event eventOf(const Workgroup& workgroup, const BarrierArrival& arrival, const Reporter& reporter) {
  return reporter.eventOf({workgroup.number, arrival.wave, *LanesOf(arrival.exec)}, arrival.address, "waits");
}

/// A compiler may copy a barrier, but the copies keep its place in the source.
bool isSameBarrier(uint32_t first, uint32_t second, const Reporter& reporter) {
  if (first == second) return true;
  const std::vector<SourcePosition> positions = reporter.positionsOf(first);
  return !positions.empty() && positions == reporter.positionsOf(second);
}

void checkAllAreThere(const Workgroup& workgroup, std::span<const BarrierArrival> arrivals, const BarrierArrival& first,
                      Reporter& reporter) {
  uint64_t present[kMostWaves] = {};
  for (const BarrierArrival& arrival : arrivals) present[arrival.wave] = arrival.exec;
  unsigned absentCount = 0;
  Actor absent;
  for (unsigned wave = workgroup.startedWaves; wave-- > 0;) {
    const uint64_t lanes = lanesWithWorkItems(workgroup, wave) & ~present[wave];
    if (lanes) absent = {workgroup.number, wave, *LanesOf(lanes)};
    absentCount += static_cast<unsigned>(std::popcount(lanes));
  }
  if (!absentCount) return;
  reporter.report(Check::Barrier, first.address, first.address, 1, [&] {
    return Finding{.message = format("barrier that only {} of the workgroup's {} work-items reach",
                                     workgroup.workItems() - absentCount, workgroup.workItems()),
                   .remedy = std::string(kRemedy),
                   .events = {eventOf(workgroup, first, reporter),
                              reporter.eventOf(absent, first.address, "does not get to the barrier")}};
  });
}
}  // namespace

void checkBarrier(const Workgroup& workgroup, std::span<const BarrierArrival> arrivals, Meeting meeting,
                  Reporter& reporter) {
  // Waves may run through a branch that no lane takes.
  const auto first = std::ranges::find_if(arrivals, [](const BarrierArrival& arrival) { return arrival.exec != 0; });
  if (first == arrivals.end()) return;
  const auto elsewhere = std::ranges::find_if(arrivals, [&](const BarrierArrival& arrival) {
    return arrival.exec && !isSameBarrier(first->address, arrival.address, reporter);
  });
  if (elsewhere == arrivals.end() || meeting == Meeting::AtAnyBarrier)
    return checkAllAreThere(workgroup, arrivals, *first, reporter);
  reporter.report(Check::Barrier, first->address, elsewhere->address, 1, [&] {
    return Finding{.message = "barrier that only some work-items reach, while others wait at another",
                   .remedy = std::string(kRemedy),
                   .events = {eventOf(workgroup, *first, reporter), eventOf(workgroup, *elsewhere, reporter)}};
  });
}
}  // namespace swell::sim
