#include "sim/engine.h"

#include "sim/footprint.h"
#include "sim/wave.h"

namespace swell::sim {
Engine::Engine(Dispatch& dispatch, const Options& options)
    : dispatch(dispatch),
      options(options),
      memory(dispatch.device.memory()),
      faultsLeft(dispatch.packet.faults),
      gws(dispatch.device.gws()) {}

void Engine::requireOrder() const {
  if (hasOtherThreads) throw OrderMatters{};
}

void Engine::requireFinalRun() const {
  if (footprint) throw OrderMatters{};
}

uint64_t Engine::readClock(const Wave& wave) {
  if (dispatch.device.clockKind() == Clock::Counted) return dispatch.startTime + wave.clock;
  hasPolled = true;
  return dispatch.device.now();
}

void Engine::interrupt() {
  requireFinalRun();
  dispatch.hostcall.serve(options.observer);
  if (options.observer) options.observer->interrupt();
  hasChangedMemory = true;
}
}  // namespace swell::sim
