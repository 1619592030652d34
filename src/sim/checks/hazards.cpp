#include "sim/checks/hazards.h"

#include "sim/checks/wait_state_rules.h"
#include "sim/fault.h"

namespace swell::sim {
namespace {
unsigned waitStatesOf(const Step& step, const Target& target) {
  return step.is(Op::SNop) ? 1 + unsigned{step.immediate()} % target.maxNopStates : 1;
}

void checkWaitAfterGws(const Step& gws, const Step& next) {
  if (!next.is(Op::SWaitcnt) || next.immediate() != 0)
    throw Fault{.message = "is a hazard: the instruction after a GWS operation must be s_waitcnt 0",
                .relatedAddress = gws.address,
                .relation = "the GWS operation"};
}
}  // namespace

void Hazards::reset() {
  count_ = signature_ = 0;
  gws_ = nullptr;
  forwarding_.reset();
}

void Hazards::check(Step& step, HazardMemo& memo) {
  if (gws_) checkWaitAfterGws(*gws_, step);
  gws_ = step.info->has(Trait::Gws) ? &step : nullptr;
  kind() == Kind::Forwarding ? checkAs<Kind::Forwarding>(step, memo) : checkAs<Kind::WaitStates>(step, memo);
}

void Hazards::checkRun(Step& step, HazardMemo& memo) const {
  if (target_.needsWaitStates) {
    uint64_t& passed = memo[signature_ * 0x9e3779b97f4a7c15 >> 51];
    if (passed != signature_) {
      checkWaitStates(step);
      checkReplayableClause(step);
      passed = signature_;
    }
  }
  step.safeRun = signature_;
}

void Hazards::checkWaitStates(const Step& step) const {
  unsigned between = 0;
  for (unsigned distance = 0; between < kMostWaitStates && back(distance); ++distance) {
    const Step& earlier = *back(distance);
    if (between < mostWaitStatesAfter(earlier)) {
      const WaitStateNeed need = waitStatesBetween(earlier, step, target_);
      if (between < need.count)
        throw Fault{.message = format("is a hazard: {} needs {} wait state{}, but has {}", need.cause, need.count,
                                      need.count == 1 ? "" : "s", between),
                    .relatedAddress = earlier.address,
                    .relation = "the first instruction of the hazard"};
    }
    between += waitStatesOf(earlier, target_);
  }
}

/// With XNACK, a page fault replays a whole run of scalar loads, so none may overwrite what any of them reads.
void Hazards::checkReplayableClause(const Step& step) const {
  if (target_.xnack == Setting::Unsupported || target_.xnack == Setting::Off || step.info->format != Format::Smem)
    return;
  for (unsigned distance = 0;
       distance < kMostWaitStates && back(distance) && back(distance)->info->format == Format::Smem; ++distance) {
    const Step& earlier = *back(distance);
    for (const RegisterUse& written : step.writes)
      if (findOverlap(earlier.reads, written) || findOverlap(step.reads, written))
        throw Fault{.message = "is a hazard: it overwrites an address of its clause, which XNACK may replay",
                    .relatedAddress = earlier.address,
                    .relation = "an earlier load of the clause"};
  }
}
}  // namespace swell::sim
