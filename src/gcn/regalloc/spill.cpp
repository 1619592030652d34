#include "gcn/regalloc/spill.h"

#include <algorithm>

#include "gcn/regalloc/spill_plan.h"

namespace swell::regalloc {
namespace {
/// An upper bound on the slots that the plan needs at once.
unsigned slotsOf(const SpillPlan& plan, const Liveness& liveness) {
  std::vector<int> change(liveness.pointCount() + 1);
  for (const uint32_t dword : plan.evicted) {
    const std::span<const Segment> segments = liveness.segments(dword);
    if (segments.empty() || plan.dwords[dword].constant != SpillPlan::kNone) continue;
    ++change[segments.front().start];
    --change[segments.back().end];
  }
  int live = 0, most = 0;
  for (const int step : change) most = std::max(most, live += step);
  return unsigned(most);
}

unsigned lessOrZero(unsigned amount, unsigned taken) { return amount - std::min(amount, taken); }
}  // namespace

bool spillToBudget(Allocation& allocation, const Liveness& liveness, const ByBank<uint32_t>& peaks,
                   const ByBank<unsigned>& margins) {
  std::vector<SpillPlan> plans;
  unsigned lanes = allocation.isCallable() && allocation.hasCalls ? 8 : 0;
  for (const Bank bank : kBanks) {
    if (bank == Bank::Accumulator && !allocation.hasAccumulators) continue;
    const unsigned laneRegisters =
        bank == Bank::Vector ? (lanes + allocation.target.waveSize - 1) / allocation.target.waveSize : 0;
    SpillLimits limits;
    limits.registers = limits.acrossCalls = lessOrZero(allocation.usable[bank].count(), laneRegisters + margins[bank]);
    if (allocation.hasCalls)
      limits.acrossCalls =
          lessOrZero((allocation.usable[bank] & calleeSavedRegisters(bank)).count(), laneRegisters + margins[bank]);
    if (peaks[bank] <= limits.acrossCalls) continue;

    SpillPlan& plan = plans.emplace_back(liveness, bank);
    listUses(allocation, liveness, plan);
    planEvictions(allocation, liveness, limits, plan);
    if (plan.evicted.empty()) {
      plans.pop_back();
    } else if (const unsigned slots = bank == Bank::Scalar ? slotsOf(plan, liveness) : 0) {
      lanes += slots + 1;
    }
  }
  if (!plans.empty()) insertSpills(allocation, liveness, plans);
  return !plans.empty();
}
}  // namespace swell::regalloc
