#include "sim/scheduler.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "sim/timing/model.h"

namespace swell::sim {
namespace {
constexpr uint64_t kTurnSteps = 4096, kLongestShuffledTurn = 48;
constexpr size_t kShuffledWorkgroups = 4;
constexpr uint64_t kStepsBetweenReports = 1 << 18;
/// Waves that wait for the host first give way to its threads, then sleep after each round, and at last count as hung.
constexpr uint64_t kRoundsBeforeSleep = 512, kMostSleeps = 40'000;
constexpr std::chrono::microseconds kSleep{500};
}  // namespace

void reportProgress(const Options& options, uint64_t workgroupsDone, uint64_t workgroups) {
  if (options.observer && !options.observer->progress(workgroupsDone, workgroups)) fail("the launch is cancelled");
}

Scheduler::Scheduler(Dispatch& dispatch, const Options& options)
    : engine_(dispatch, options), executor_(engine_), random_(scramble(options.shuffleSeed.value_or(0))) {
  if (options.modelsTime) timing_ = std::make_unique<TimingModel>(dispatch, options, executor_.program());
}

Scheduler::~Scheduler() = default;

void Scheduler::run(uint64_t first, uint64_t end) {
  const bool shuffles = engine_.options.shuffleSeed.has_value();
  const size_t usualResidents = shuffles ? kShuffledWorkgroups : 1;
  for (uint64_t next = first; next < end || !resident_.empty();) {
    while (next < end && resident_.size() < usualResidents) admit(next++);
    engine_.hasPolled = engine_.hasChangedMemory = false;
    const uint64_t steps = shuffles ? runRoundShuffled() : runRoundInOrder();
    stepsRun_ += steps;
    if (timing_) timing_->checkTapeSize(resident_);
    reportProgress();
    const bool hasRetired = retireEnded(), isIdle = engine_.hasPolled && !engine_.hasChangedMemory;
    if (hasRetired || !isIdle) idleRounds_ = 0;
    if (hasRetired) continue;

    if (stepsRun_ - stepsAtLastEnd_ > engine_.options.instructionLimit) failAtLimit();
    const Dispatch& dispatch = engine_.dispatch;
    const bool hasRoom = (resident_.size() + 1) * dispatch.wavesPerWorkgroup <= dispatch.packet.maxResidentWaves;
    if ((isIdle || !steps) && next < end && hasRoom) {
      admit(next++);
    } else if (!steps) {
      failStuck();
    } else if (isIdle && dispatch.device.memory().addressing() == Addressing::Host) {
      waitForHost(steps);
    }
  }
}

/// Where the host shares the memory, it or another dispatch may yet end the wait. That costs time, not instructions.
void Scheduler::waitForHost(uint64_t steps) {
  stepsAtLastEnd_ += steps;
  if (++idleRounds_ < kRoundsBeforeSleep) return std::this_thread::yield();
  engine_.requireFinalRun();
  if (idleRounds_ > kRoundsBeforeSleep + kMostSleeps)
    throw describeHang(format("is in a loop that has waited for {} seconds, and changed no memory",
                              (kMostSleeps * kSleep) / std::chrono::seconds(1)));
  sim::reportProgress(engine_.options, workgroupsDone_, engine_.dispatch.packet.workgroupCount());
  std::this_thread::sleep_for(kSleep);
}

void Scheduler::admit(uint64_t number) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Workgroup>(engine_));
  resident_.push_back(std::move(spare_.back()));
  spare_.pop_back();
  resident_.back()->start(number);
}

uint64_t Scheduler::runRoundInOrder() {
  const uint64_t turn = std::min(kTurnSteps, engine_.options.instructionLimit);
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
    if (timing_) timing_->add(*workgroup);
    wavesDone_ += workgroup->startedWaves;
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
  sim::reportProgress(engine_.options, workgroupsDone_, engine_.dispatch.packet.workgroupCount());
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
  KernelFault error = executor_.errorAt(
      wave, {.message = "cannot complete, because every wave that could end the wait is waiting too"});
  error.kind = KernelFault::Kind::Hang;
  noteBlockedWaves(error);
  throw error;
}

KernelFault Scheduler::describeHang(std::string message) const {
  const std::vector<const Wave*> running = wavesIn(Wave::State::Running);
  const Wave& wave = running.empty() ? resident_[0]->waves[0] : *running[0];
  KernelFault error = executor_.errorAt(wave, {.message = std::move(message)});
  error.kind = KernelFault::Kind::Hang;
  noteBlockedWaves(error);
  return error;
}

void Scheduler::failAtLimit() const {
  KernelFault error = describeHang(format("is reached after the limit of {} instructions with no workgroup ending",
                                          engine_.options.instructionLimit));
  error.notes.emplace_back("if the kernel does not hang, raise the limit with --max-instructions");
  throw error;
}

void Scheduler::finish(Statistics& statistics) {
  statistics.waves += wavesDone_;
  statistics.steps += stepsRun_;
  for (const auto& step : executor_.program().steps()) {
    if (!step->executions) continue;
    if (step->isCounted) statistics.instructions += step->executions;
    if (!engine_.options.profiles) continue;
    InstructionProfile& row = statistics.profileAt(step->address);
    row.executions += step->executions;
    row.activeLanes += step->activeLanes;
    row.jumps += step->jumps;
  }
  if (timing_) timing_->finish(statistics);
  if (!engine_.gws.empty() && !engine_.footprint) engine_.dispatch.device.keepGws(std::move(engine_.gws));
  executor_.handBackProgram();
}
}  // namespace swell::sim
