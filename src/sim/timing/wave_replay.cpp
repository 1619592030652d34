#include "sim/timing/wave_replay.h"

#include <utility>

#include "isa/immediates.h"
#include "sim/semantics/lane_access.h"

namespace swell::sim {
namespace {
bool hasWordOf(std::span<const uint32_t> words, TapeWord::Kind kind) {
  return std::ranges::any_of(words, [&](uint32_t word) { return TapeWord::kindOf(word) == kind; });
}

/// A time of 0 stands for a result that was never made.
uint64_t handedOver(uint64_t done, unsigned cycles) { return done ? done + cycles : 0; }
}  // namespace

ComputeUnit::ComputeUnit(const Target& target, UnitShape shape, Program& program, const Options& options,
                         Surroundings given)
    : target(target),
      program(program),
      timing(*target.timing),
      surroundings(std::move(given)),
      memory(timing.memory, cardOf(target), surroundings, shape, options.memoryLatencyScale) {}

TimedStep& ComputeUnit::stepAt(uint32_t address) {
  if (const auto known = steps.find(address); known != steps.end()) return known->second;
  const Step& step = program.at(address);
  const auto shared = surroundings.sharing.find(address);
  const Sharing sharing = shared == surroundings.sharing.end() ? Sharing{} : shared->second;
  return steps.emplace(address, TimedStep{step, costOf(step, target), sharing}).first->second;
}

WaveReplay::WaveReplay(ComputeUnit& unit, Home home, Tape tape, uint64_t start)
    : unit_(unit), handovers_(unit.timing.handovers), home_(home), tape_(std::move(tape)), time_(start) {}

void WaveReplay::fetch() {
  const uint32_t address = 4 * TapeWord::valueOf(tape_[position_++]);
  if (!current_) {
    current_ = &unit_.stepAt(address);
  } else {
    if (!current_->successor || current_->successor->step.address != address)
      current_->successor = &unit_.stepAt(address);
    current_ = current_->successor;
  }
  ++current_->executions;
}

/// Moves past the words of the current instruction, and takes its time.
void WaveReplay::retire() {
  while (position_ < tape_.size() && TapeWord::kindOf(tape_[position_]) != TapeWord::Instruction) ++position_;
  time_ += current_->cost.interval;
  const Step& step = current_->step;
  if (position_ < tape_.size() && 4 * TapeWord::valueOf(tape_[position_]) != step.address + step.sizeBytes)
    stallUntil(time_ - current_->cost.interval + unit_.timing.takenBranch, Stall::Branch);
}

WaveReplay::Stop WaveReplay::advance() {
  while (position_ < tape_.size()) {
    fetch();
    if (!current_->cost.interval) continue;
    const Step& step = current_->step;
    awaitOperands(step);
    if (current_->cost.pipe != Pipe::None) return Stop::AtPipe;
    issueControl(step);
    retire();
    if (step.is(Op::SBarrier) || step.is(Op::SBarrierWait)) return Stop::AtBarrier;
  }
  for (unsigned counter = 0; counter <= kStores; ++counter) awaitCounter(counter, 0);
  return Stop::Ended;
}

void WaveReplay::stallUntil(uint64_t time, Stall cause) {
  if (time <= time_) return;
  current_->stalls[static_cast<unsigned>(cause)] += time - time_;
  time_ = time;
}

void WaveReplay::awaitCounter(unsigned counter, unsigned count) {
  std::vector<Pending>& pending = pending_[counter];
  if (pending.size() <= count) return;
  const auto firstLeft = pending.end() - count;
  stallUntil(firstLeft[-1].done, firstLeft[-1].cause);
  pending.erase(pending.begin(), firstLeft);
}

uint64_t WaveReplay::readyForScalarUnit(const Step& step) const {
  uint64_t ready = 0;
  for (const RegisterUse& use : step.reads)
    for (unsigned reg = use.first; reg < std::min(use.end(), kScalarRegs); ++reg)
      ready = std::max(ready, readyForScalar_[reg]);
  if (step.info->has(Trait::ReadsExec)) ready = std::max(ready, readyForScalar_[number(Reg::Exec)]);
  if (step.info->has(Trait::ReadsScc)) ready = std::max(ready, readyForScalar_[number(Reg::Scc)]);
  if (step.info->has(Trait::Conditional))
    return std::max(handedOver(ready, handovers_.scalarToBranch),
                    handedOver(lastSgprFromVector_, handovers_.vectorToBranch));
  if (current_->cost.pipe == Pipe::None) return ready;
  return std::max(ready, handedOver(lastSgprFromVector_, handovers_.vectorToScalar));
}

uint64_t WaveReplay::readyForLanes(const Step& step) const {
  uint64_t scalars = step.info->has(Trait::ReadsExec) ? ready_[number(Reg::Exec)] : 0, vectors = 0;
  for (const RegisterUse& use : step.reads) {
    uint64_t& ready = use.isScalar() ? scalars : vectors;
    for (unsigned reg = use.first; reg < use.end(); ++reg) ready = std::max(ready, ready_[reg]);
  }
  if (step.isValu()) return std::max(scalars, vectors);
  if (handovers_.memoryAwaitsAllVgprs) vectors = lastVectorResult_;
  return std::max(scalars, handedOver(vectors, handovers_.vectorToMemory));
}

void WaveReplay::awaitOperands(const Step& step) {
  stallUntil(current_->cost.pipe <= Pipe::Scalar ? readyForScalarUnit(step) : readyForLanes(step), Stall::Dependency);
  if (current_->cost.pipe == Pipe::None || step.info->isScalarAlu() || step.isValu()) return;
  // A full counter holds the wave back.
  const WaitCounts limits = waitCountLimits(unit_.target);
  if (!step.isVectorMemory()) return awaitCounter(unsigned(Counter::Lds), limits.lgkm - 1U);
  awaitCounter(vectorCounterOf(step), limits.vm - 1U);
}

unsigned WaveReplay::vectorCounterOf(const Step& step) const {
  if (!countsAsLoad(step, unit_.target)) return kStores;
  const bool isCountedApart = unit_.target.hasSplitCounters && step.info->has(Trait::Samples);
  return unsigned(isCountedApart ? Counter::Sample : Counter::VectorMemory);
}

void WaveReplay::issue(uint64_t time) {
  stallUntil(time, Stall::UnitBusy);
  const Step& step = current_->step;
  if (step.isValu()) {
    issueVector(step);
  } else if (step.info->isScalarAlu()) {
    issueScalar(step);
  } else {
    const size_t firstWord = position_;
    while (position_ < tape_.size() && TapeWord::kindOf(tape_[position_]) != TapeWord::Instruction) ++position_;
    issueMemory(step, std::span(tape_).subspan(firstWord, position_ - firstWord));
  }
  retire();
}

void WaveReplay::issueControl(const Step& step) {
  if (step.is(Op::SWaitcntDepctr)) {
    const DependencyWait wait = DependencyWait::unpack(step.immediate());
    if (!wait.vaVdst || !wait.vaSdst || !wait.vaVcc) stallUntil(lastVectorResult_, Stall::Dependency);
    if (!wait.saSdst) stallUntil(lastScalarResult_, Stall::Dependency);
  } else if (step.info->has(Trait::Wait)) {
    for (unsigned counter = 0; counter < kCounters; ++counter) awaitCounter(counter, step.waitRequest.counts[counter]);
    awaitCounter(kStores, step.waitRequest.stores);
  } else if (step.is(Op::SNop)) {
    stallUntil(time_ + uint64_t{unit_.timing.issueInterval} * (step.immediate() & 15U), Stall::Dependency);
  } else if (step.is(Op::SSleep)) {
    stallUntil(time_ + uint64_t{kSleepCycles} * (step.immediate() & 127U), Stall::Sleep);
  } else if (step.is(Op::SSetprio)) {
    priority_ = step.immediate() & 3U;
  }
}

void WaveReplay::issueScalar(const Step& step) {
  const uint64_t done = time_ + current_->cost.latency;
  for (const RegisterUse& use : step.writes) {
    std::fill_n(&readyForScalar_[use.first], use.count, done);
    std::fill_n(&ready_[use.first], use.count, done + handovers_.scalarToVector);
  }
  if (step.info->has(Trait::WritesScc)) readyForScalar_[number(Reg::Scc)] = done;
  lastScalarResult_ = std::max(lastScalarResult_, done);
}

void WaveReplay::issueVector(const Step& step) {
  const uint64_t done = time_ + current_->cost.latency;
  for (const RegisterUse& use : step.writes) {
    std::fill_n(&ready_[use.first], use.count, done);
    if (use.isScalar()) lastSgprFromVector_ = done;
  }
  lastVectorResult_ = std::max(lastVectorResult_, done);
}

void WaveReplay::count(unsigned counter, uint64_t done, Stall cause) {
  std::vector<Pending>& pending = pending_[counter];
  pending.erase(pending.begin(), std::ranges::upper_bound(pending, time_, {}, &Pending::done));
  if (cause == Stall::VectorMemory && !pending.empty()) done = std::max(done, pending.back().done);  // in order
  pending.insert(std::ranges::upper_bound(pending, done, {}, &Pending::done), {done, cause});
}

void WaveReplay::issueMemory(const Step& step, std::span<const uint32_t> words) {
  const Target& target = unit_.target;
  MemorySystem& memory = unit_.memory;
  if (step.info->unit == Unit::ScalarMemory)
    return count(unsigned(target.hasSplitCounters ? Counter::Scalar : Counter::Lds),
                 memory.accessScalar(time_, words, current_->sharing), Stall::ScalarMemory);
  if (step.info->unit == Unit::Export) return;
  if (step.is(Op::BufferGl0Inv)) return memory.invalidateVectorCache(home_.vectorCache);
  if (!step.isVectorMemory() || hasWordOf(words, TapeWord::LdsPasses)) {
    const uint64_t sent = time_ + current_->cost.busy - unit_.timing.issueInterval;
    count(unsigned(Counter::Lds), memory.accessLds(home_.lds, sent, words, target.waveSize), Stall::Lds);
  }
  if (!step.isVectorMemory()) return;
  const uint64_t done = memory.accessVector(home_.vectorCache, time_, words, current_->cost.access, current_->sharing);
  count(vectorCounterOf(step), done, Stall::VectorMemory);
}
}  // namespace swell::sim
