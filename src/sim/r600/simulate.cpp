#include "sim/r600/simulate.h"

#include "sim/r600/wave.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
/// A shuffled wave runs at most this many instructions before another may have a turn.
constexpr uint64_t kLongestShuffledTurn = 16;
/// Unshuffled waves take turns too, so that one that waits for another's write does not wait for ever.
constexpr uint64_t kTurn = 4096;

class Workgroup {
 public:
  Workgroup(const Dispatch& dispatch, const sim::Options& options, uint64_t number)
      : options_(options), lds_(dispatch.ldsBytes), random_(sim::scramble(options.shuffleSeed.value_or(0)) + number) {
    const sim::Packet& packet = dispatch.packet;
    id_ = {uint32_t(number % packet.grid[0]), uint32_t(number / packet.grid[0] % packet.grid[1]),
           uint32_t(number / packet.grid[0] / packet.grid[1])};
    const uint64_t count = (packet.workgroupSize() + kLanes - 1) / kLanes;
    firstWave_ = number * count;
    sim::fillWithGarbage(lds_, ~number);
    waves_.reserve(count);
    for (uint32_t at = 0; at < count; ++at) waves_.emplace_back(dispatch, lds_, id_, at * kLanes, firstWave_ + at);
  }

  void run(sim::Statistics& statistics) {
    for (size_t turn = 0; anyRunsAfterBarrier(); ++turn) {
      if (options_.shuffleSeed) {
        runWave(nextRandom() % waves_.size(), 1 + nextRandom() % kLongestShuffledTurn);
      } else {
        runWave(turn % waves_.size(), kTurn);
      }
    }
    statistics.instructions += instructions_;
    statistics.waves += waves_.size();
  }

 private:
  uint64_t nextRandom() { return random_ = sim::scramble(random_); }

  /// Opens the barrier once every wave has reached it or ended.
  bool anyRunsAfterBarrier() {
    for (const Wave& wave : waves_) {
      if (wave.state == Wave::State::Running) return true;
    }
    bool anyRuns = false;
    for (Wave& wave : waves_) {
      if (wave.state != Wave::State::AtBarrier) continue;
      wave.state = Wave::State::Running;
      anyRuns = true;
    }
    return anyRuns;
  }

  void runWave(size_t at, uint64_t steps) {
    Wave& wave = waves_[at];
    const bool isTraced = options_.observer && options_.tracedWave == firstWave_ + at;
    try {
      for (; steps && wave.state == Wave::State::Running; --steps) {
        if (++instructions_ > options_.instructionLimit) {
          fail("at {}: the workgroup has not ended after {} instructions", wave.describeNext(),
               options_.instructionLimit);
        }
        if (isTraced) options_.observer->trace(wave.describeNext());
        wave.step();
      }
    } catch (Error& error) {
      error.notes.push_back(format("in wave {} of workgroup ({}, {}, {})", at, id_[0], id_[1], id_[2]));
      throw;
    }
  }

  const sim::Options& options_;
  std::array<uint32_t, 3> id_;
  std::vector<uint8_t> lds_;
  std::vector<Wave> waves_;
  uint64_t random_;
  uint64_t firstWave_ = 0;
  uint64_t instructions_ = 0;
};
}  // namespace

sim::Statistics simulate(const Dispatch& dispatch, const sim::Options& options) {
  sim::Statistics statistics;
  const uint64_t count = dispatch.packet.workgroupCount();
  for (uint64_t number = 0; number < count; ++number) {
    if (options.observer && !options.observer->progress(number, count)) fail("the launch was stopped");
    Workgroup(dispatch, options, number).run(statistics);
  }
  return statistics;
}
}  // namespace swell::r600
