#include "sim/scheduler.h"

#include <algorithm>

#include "sim/timing/model.h"

namespace swell::sim {
namespace {
constexpr uint64_t kTurnSteps = 4096, kLongestShuffledTurn = 48;
constexpr size_t kShuffledWorkgroups = 4;
/// About what the largest of the chips holds at once.
constexpr size_t kMaxResidentWaves = 8192;
constexpr uint64_t kStepsBetweenReports = 1 << 18;
}  // namespace

void reportProgress(const Options& options, uint64_t workgroupsDone, uint64_t workgroups) {
  if (options.observer && !options.observer->progress(workgroupsDone, workgroups)) fail("the launch is cancelled");
}

Scheduler::Scheduler(Dispatch& dispatch, const Options& options)
    : device_(dispatch, options), executor_(device_), random_(scramble(options.shuffleSeed.value_or(0))) {
  if (options.modelsTime) timing_ = std::make_unique<TimingModel>(dispatch, options, executor_.program());
}

Scheduler::~Scheduler() = default;

void Scheduler::run(uint64_t first, uint64_t end) {
  const bool shuffles = device_.options.shuffleSeed.has_value();
  const size_t usualResidents = shuffles ? kShuffledWorkgroups : 1;
  for (uint64_t next = first; next < end || !resident_.empty();) {
    while (next < end && resident_.size() < usualResidents) admit(next++);
    device_.hasPolled = device_.hasChangedMemory = false;
    const uint64_t steps = shuffles ? runRoundShuffled() : runRoundInOrder();
    stepsRun_ += steps;
    if (timing_) timing_->checkTapeSize(resident_);
    reportProgress();
    if (retireEnded()) continue;

    if (stepsRun_ - stepsAtLastEnd_ > device_.options.instructionLimit) failAtLimit();
    const bool waitsForOthers = !steps || (device_.hasPolled && !device_.hasChangedMemory);
    const bool hasRoom = (resident_.size() + 1) * device_.dispatch.wavesPerWorkgroup <= kMaxResidentWaves;
    if (waitsForOthers && next < end && hasRoom) {
      admit(next++);
    } else if (!steps) {
      failStuck();
    }
  }
}

void Scheduler::admit(uint64_t number) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Workgroup>(device_));
  resident_.push_back(std::move(spare_.back()));
  spare_.pop_back();
  resident_.back()->start(number);
}

uint64_t Scheduler::runRoundInOrder() {
  const uint64_t turn = std::min(kTurnSteps, device_.options.instructionLimit);
  uint64_t steps = 0;
  for (const auto& workgroup : resident_)
    for (Wave& wave : workgroup->waves) steps += executor_.run(wave, turn);
  return steps;
}

/// Some waves sit a round out, so that others get far ahead. It is empty only if no wave can run.
uint64_t Scheduler::runRoundShuffled() {
  std::vector<Wave*> ready;
  for (const auto& workgroup : resident_)
    for (Wave& wave : workgroup->waves)
      if (wave.state == Wave::State::Running) ready.push_back(&wave);
  const auto pick = [&](uint64_t choices) { return scramble(++random_) % choices; };
  uint64_t steps = 0;
  for (size_t turn = 0; turn < ready.size(); ++turn) {
    Wave& wave = *ready[pick(ready.size())];
    steps += executor_.run(wave, pick(16) ? 1 + pick(kLongestShuffledTurn) : kTurnSteps);
  }
  return steps;
}

bool Scheduler::retireEnded() {
  const size_t before = resident_.size();
  for (auto& workgroup : resident_) {
    if (workgroup->liveWaves) continue;
    if (timing_) timing_->add(std::move(workgroup->tapes));
    spare_.push_back(std::move(workgroup));
    stepsAtLastEnd_ = stepsRun_;
    ++workgroupsDone_;
  }
  std::erase(resident_, nullptr);
  return resident_.size() < before;
}

void Scheduler::reportProgress() {
  if (stepsRun_ - stepsAtLastReport_ < kStepsBetweenReports) return;
  stepsAtLastReport_ = stepsRun_;
  sim::reportProgress(device_.options, workgroupsDone_, device_.dispatch.launch.workgroupCount());
}

std::vector<const Wave*> Scheduler::wavesIn(Wave::State state) const {
  std::vector<const Wave*> found;
  for (const auto& workgroup : resident_)
    for (const Wave& wave : workgroup->waves)
      if (wave.state == state) found.push_back(&wave);
  return found;
}

void Scheduler::noteBlockedWaves(Error& error) const {
  for (const Wave::State state : {Wave::State::AtBarrier, Wave::State::AtGws})
    if (const std::vector<const Wave*> waves = wavesIn(state); !waves.empty())
      error.notes.push_back(format("waves that wait {}: {}, the first at 0x{:x}",
                                   state == Wave::State::AtGws ? "in GWS" : "at a barrier", waves.size(),
                                   waves[0]->lastAddress));
}

void Scheduler::failStuck() const {
  const std::vector<const Wave*> inGws = wavesIn(Wave::State::AtGws);
  const Wave& wave = inGws.empty() ? *wavesIn(Wave::State::AtBarrier)[0] : *inGws[0];
  Error error = executor_.errorAt(
      wave, {.message = "cannot complete, because every wave that could end the wait is waiting too"});
  noteBlockedWaves(error);
  throw error;
}

void Scheduler::failAtLimit() const {
  const std::vector<const Wave*> running = wavesIn(Wave::State::Running);
  const Wave& wave = running.empty() ? resident_[0]->waves[0] : *running[0];
  const uint64_t limit = device_.options.instructionLimit;
  Error error = executor_.errorAt(
      wave, {.message = format("is reached after the limit of {} instructions with no workgroup ending", limit)});
  noteBlockedWaves(error);
  error.notes.emplace_back("if the kernel does not hang, raise the limit with --max-instructions");
  throw error;
}

void Scheduler::addTo(Statistics& statistics) {
  statistics.waves += workgroupsDone_ * device_.dispatch.wavesPerWorkgroup;
  for (const auto& step : executor_.program().steps()) {
    if (!step) continue;
    if (step->isCounted) statistics.instructions += step->executions;
    if (!device_.options.profiles) continue;
    auto row = std::ranges::lower_bound(statistics.profile, step->address, {}, &InstructionProfile::address);
    if (row == statistics.profile.end() || row->address != step->address)
      row = statistics.profile.insert(row, {.address = step->address});
    row->executions += step->executions;
    row->activeLanes += step->activeLanes;
    row->jumps += step->jumps;
  }
  if (timing_) timing_->finish(statistics);
}
}  // namespace swell::sim
