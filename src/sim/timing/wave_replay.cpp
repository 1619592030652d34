#include "sim/timing/wave_replay.h"

#include <utility>

#include "isa/chip_quirks.h"
#include "isa/immediates.h"
#include "sim/semantics/lane_access.h"

namespace swell::sim {
namespace {
Cycles matrixTiming(const Step& step, const Target& target) {
  const Timing& timing = *target.timing;
  const auto passCycles =
      static_cast<uint16_t>(kCyclesPerMatrixPass * matrixPasses(step.inst.op, step.inst.mods.matrix, target));
  if (step.info->format == Format::Mfma) return {passCycles, passCycles};
  uint16_t busy = timing.wmma4Bit;
  if (bitsOf(step.shape.a) == 8) busy = timing.wmma8Bit;
  if (bitsOf(step.shape.a) == 16) busy = timing.wmma16Bit;
  return {busy, uint16_t(busy + timing[Latency::FullRate].modelled.latency - 1)};
}

Cycles aluTiming(const Step& step, const Target& target) {
  return step.info->latency == Latency::Matrix ? matrixTiming(step, target)
                                               : (*target.timing)[step.info->latency].modelled;
}

/// Whether the access has to go past the unit's own cache.
bool isCoherent(const Step& step, const Target& target) {
  const unsigned cache = step.inst.mods.cache;
  if (step.info->has(Trait::Atomic)) return true;
  if (target.caches == Caches::ScopeField) return cache >> CachePolicy::ScopeShift != 0;
  return cache & (target.caches == Caches::ScopeBits ? CachePolicy::Sc1 : CachePolicy::Glc);
}

bool hasWordOf(std::span<const uint32_t> words, TapeWord::Kind kind) {
  return std::ranges::any_of(words, [&](uint32_t word) { return TapeWord::kindOf(word) == kind; });
}
}  // namespace

ComputeUnit::ComputeUnit(const Target& target, Program& program, const Options& options)
    : target(target),
      program(program),
      timing(*target.timing),
      memory(timing.memory, options.memoryLatencyScale),
      simds(target.simdsPerCu),
      profiles(options.profiles) {}

void ComputeUnit::addStall(uint32_t address, Stall cause, uint64_t cycles) {
  stalls[static_cast<unsigned>(cause)] += cycles;
  if (!profiles) return;
  if (address / 4 >= stallsByAddress.size()) stallsByAddress.resize(address / 4 + 1);
  stallsByAddress[address / 4][static_cast<unsigned>(cause)] += cycles;
}

WaveReplay::WaveReplay(ComputeUnit& unit, Simd& simd, Tape tape, uint64_t start)
    : unit_(unit), simd_(simd), tape_(std::move(tape)), time_(start) {}

WaveReplay::Stop WaveReplay::advance(uint64_t horizon) {
  while (position_ < tape_.size()) {
    if (!next_) {
      address_ = 4 * TapeWord::valueOf(tape_[position_]);
      next_ = &unit_.program.at(address_);
      awaitOperands(*next_);
    }
    if (time_ > horizon && next_->info->unit != Unit::Control) return Stop::Later;
    const Step& step = *std::exchange(next_, nullptr);

    const size_t firstWord = ++position_;
    while (position_ < tape_.size() && TapeWord::kindOf(tape_[position_]) != TapeWord::Instruction) ++position_;
    const uint64_t before = time_;
    issue(step, std::span(tape_).subspan(firstWord, position_ - firstWord));
    if (position_ < tape_.size() && 4 * TapeWord::valueOf(tape_[position_]) != address_ + step.sizeBytes)
      stallUntil(before + unit_.timing.takenBranch, Stall::Branch);
    if (step.is(Op::SBarrier) || step.is(Op::SBarrierWait)) return Stop::AtBarrier;
  }
  for (unsigned counter = 0; counter <= kStores; ++counter) awaitCounter(counter, 0);
  return Stop::Ended;
}

void WaveReplay::stallUntil(uint64_t time, Stall cause) {
  if (time <= time_) return;
  unit_.addStall(address_, cause, time - time_);
  time_ = time;
}

void WaveReplay::awaitCounter(unsigned counter, unsigned count) {
  std::vector<Pending>& pending = pending_[counter];
  if (pending.size() <= count) return;
  const auto firstLeft = pending.end() - count;
  stallUntil(firstLeft[-1].done, firstLeft[-1].cause);
  pending.erase(pending.begin(), firstLeft);
}

void WaveReplay::awaitOperands(const Step& step) {
  uint64_t ready = 0;
  for (const RegisterUse& use : step.reads)
    for (unsigned reg = use.first; reg < use.end(); ++reg) ready = std::max(ready, ready_[reg]);
  if (step.info->has(Trait::ReadsExec)) ready = std::max(ready, ready_[number(Reg::Exec)]);
  if (step.info->has(Trait::ReadsScc)) ready = std::max(ready, ready_[number(Reg::Scc)]);
  stallUntil(ready, Stall::Dependency);
  if (step.info->unit == Unit::Control || step.info->isScalarAlu() || step.isValu()) return;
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

void WaveReplay::issue(const Step& step, std::span<const uint32_t> words) {
  if (step.info->unit == Unit::Control || step.info->has(Trait::Wait)) {
    issueControl(step);
  } else if (step.info->isScalarAlu() || step.isValu()) {
    issueArithmetic(step);
  } else {
    issueMemory(step, words);
  }
  if (!step.is(Op::SDelayAlu) && !step.is(Op::SClause)) time_ += unit_.timing.issueInterval;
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
  }
}

void WaveReplay::take(uint64_t& pipeline, unsigned cycles) {
  stallUntil(pipeline, Stall::UnitBusy);
  pipeline = time_ + cycles;
}

void WaveReplay::issueArithmetic(const Step& step) {
  const Timing& timing = unit_.timing;
  const Cycles alu = aluTiming(step, unit_.target);
  const unsigned passes = step.info->unit == Unit::VectorAlu ? unit_.target.waveSize / timing.lanesPerPass : 1;
  const bool isMfma = step.info->format == Format::Mfma;
  if (!step.isValu()) {
    take(simd_.scalar, alu.busy);
  } else if (isMfma || (timing.hasTranscendentalUnit && step.info->latency == Latency::Transcendental)) {
    // These only pass through the vector unit's issue, on the way to a pipeline of their own.
    uint64_t& own = isMfma ? simd_.matrix : simd_.transcendental;
    stallUntil(own, Stall::UnitBusy);
    take(simd_.vector, timing[Latency::FullRate].modelled.busy * passes);
    take(own, alu.busy * passes);
  } else {
    take(simd_.vector, alu.busy * passes);
  }
  const uint64_t done = time_ + alu.latency + alu.busy * (passes - 1);
  for (const RegisterUse& use : step.writes) std::fill_n(&ready_[use.first], use.count, done);
  if (step.info->has(Trait::WritesScc)) ready_[number(Reg::Scc)] = done;
  uint64_t& last = step.isValu() ? lastVectorResult_ : lastScalarResult_;
  last = std::max(last, done);
}

void WaveReplay::count(unsigned counter, uint64_t done, Stall cause) {
  std::vector<Pending>& pending = pending_[counter];
  std::erase_if(pending, [&](const Pending& access) { return access.done <= time_; });
  if (cause == Stall::VectorMemory && !pending.empty()) done = std::max(done, pending.back().done);  // in order
  pending.insert(std::ranges::upper_bound(pending, done, {}, &Pending::done), {done, cause});
}

void WaveReplay::issueMemory(const Step& step, std::span<const uint32_t> words) {
  const Target& target = unit_.target;
  const unsigned interval = unit_.timing.issueInterval;
  MemorySystem& memory = unit_.memory;
  if (step.info->unit == Unit::ScalarMemory) {
    take(simd_.scalar, interval);
    return count(unsigned(target.hasSplitCounters ? Counter::Scalar : Counter::Lds), memory.accessScalar(time_, words),
                 Stall::ScalarMemory);
  }
  take(step.isVectorMemory() ? simd_.vectorMemory : simd_.lds, interval);
  if (step.info->unit == Unit::Export) return;
  if (!step.isVectorMemory() || hasWordOf(words, TapeWord::LdsPasses))
    count(unsigned(Counter::Lds), memory.accessLds(time_, words, target.waveSize), Stall::Lds);
  if (!step.isVectorMemory()) return;
  using Kind = MemorySystem::Kind;
  const Kind kind = !step.info->has(Trait::Loads) ? Kind::Store
                    : isCoherent(step, target)    ? Kind::CoherentLoad
                                                  : Kind::Load;
  count(vectorCounterOf(step), memory.accessVector(time_, words, target.waveSize, kind), Stall::VectorMemory);
}
}  // namespace swell::sim
