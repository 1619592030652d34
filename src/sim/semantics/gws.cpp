#include "isa/immediates.h"
#include "sim/engine.h"
#include "sim/semantics/handlers.h"
#include "sim/wave.h"

namespace swell::sim {
namespace {
constexpr unsigned kGwsResources = 64;

void block(Wave& wave, GwsResource& resource) {
  wave.state = Wave::State::AtGws;
  resource.waiting.push_back(&wave);
}

void releaseAll(GwsResource& resource) {
  for (Wave* const wave : resource.waiting) wave->state = Wave::State::Running;
  resource.waiting.clear();
}

void releaseWhileAvailable(GwsResource& resource) {
  for (; resource.counter > 0 && !resource.waiting.empty(); --resource.counter) {
    resource.waiting.front()->state = Wave::State::Running;
    resource.waiting.erase(resource.waiting.begin());
  }
}

/// The counter is one less than the waves still to come. The last one sets it for the next round.
void arriveAtBarrier(Wave& wave, GwsResource& resource, int64_t count) {
  if (!resource.isInitialised) resource.counter = count;  // as the runtime leaves it for a cooperative launch
  if (resource.counter-- > 0) return block(wave, resource);
  resource.counter = count;
  releaseAll(resource);
}
}  // namespace

void runGws(Wave& wave, const Step& step) {
  Engine& engine = wave.engine;
  engine.requireFinalRun();
  wave.waits.issue(Counter::Lds, Stream::Gws, step, false);
  if (engine.faultsLeft.gwsViolations) {
    --engine.faultsLeft.gwsViolations;
    if (!wave.target.replaysGws) {
      wave.trapStatus |= 1U << kMemoryViolationField.offset;
      return;
    }
  }
  engine.gws.resize(kGwsResources);
  GwsResource& resource =
      engine.gws[((wave.scalar(Reg::M0) >> 16) + static_cast<uint32_t>(step.inst.mods.offset)) % kGwsResources];
  const auto count = static_cast<int32_t>(wave.laneValue(step.inst.sources[0], wave.firstActiveLane()));
  switch (step.inst.op) {
    case Op::DsGwsInit: resource.counter = count; break;
    case Op::DsGwsBarrier: arriveAtBarrier(wave, resource, count); break;
    case Op::DsGwsSemaReleaseAll: releaseAll(resource); break;
    default:
      if (step.is(Op::DsGwsSemaP)) block(wave, resource);
      resource.counter += step.is(Op::DsGwsSemaBr) ? count : step.is(Op::DsGwsSemaV);
      releaseWhileAvailable(resource);
  }
  resource.isInitialised = engine.hasChangedMemory = true;
}
}  // namespace swell::sim
