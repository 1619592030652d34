#include "sim/executor.h"

#include "isa/print.h"
#include "sim/workgroup.h"

namespace swell::sim {
namespace {
[[noreturn]] void faultOnVgprLimit(const Wave& wave, const Step& step) {
  const std::string name = registerName(vgpr(step.vgprsNeeded - 1U), 1);
  if (!wave.vgprLimit) fault("uses {} after the wave has given its VGPRs back", name);
  fault("uses {}, but {} gives the wave {} VGPRs", name,
        wave.engine.dispatch.kernel ? "the descriptor" : "its allocation", wave.vgprLimit);
}

bool isIndexed(const Wave& wave, const Step& step) {
  return step.info->has(Trait::IndexedByM0) || (wave.mode.has(Mode::kIndexesRegisters) && step.isValu());
}
}  // namespace

void throwFault(int lane, fmt::string_view pattern, fmt::format_args args) {
  Fault fault{.lane = lane};
  appendFormatted(fault.message, pattern, args);
  throw fault;
}

Executor::Executor(Engine& engine) : engine_(engine) {
  Dispatch& dispatch = engine.dispatch;
  if (dispatch.kernel) program_ = dispatch.module.takeProgram(*dispatch.kernel);
  if (!program_) program_ = std::make_unique<Program>(dispatch);
  if (engine.options.checks.any()) sanitizer_ = Sanitizer::create(engine, *program_);
  engine.sanitizer = sanitizer_.get();
}

void Executor::handBackProgram() {
  Dispatch& dispatch = engine_.dispatch;
  if (!dispatch.kernel) return;
  for (const auto& step : program_->steps()) step->executions = step->activeLanes = step->jumps = 0;
  dispatch.module.keepProgram(*dispatch.kernel, std::move(program_));
}

bool Executor::isTraced(const Wave& wave) const {
  const Options& options = engine_.options;
  return options.observer && options.tracedWave == wave.workgroup.number * wave.workgroup.waves.size() + wave.index;
}

void Executor::execute(Wave& wave, const Step& step, uint64_t exec) {
  if (!wave.mode.has(Mode::kSkipsVectors) || step.info->unit < Unit::VectorAlu) {
    if (step.vgprsNeeded > wave.vgprLimit) faultOnVgprLimit(wave, step);
    wave.waits.check(step);
    if (step.readsZeroFlags) {
      wave.scalar(Reg::Vccz) = !wave.mask(Reg::Vcc);
      wave.scalar(Reg::Execz) = !wave.exec();
    }
    sanitizer_ ? sanitizer_->run(wave, step) : step.run(wave, step);
  }
  if (isTraced(wave)) engine_.options.observer->trace(traceLine(*program_, wave, step, exec));
}

void Executor::runCarefully(Wave& wave) {
  if (wave.pc == wave.epilogAddress && wave.pc) return wave.workgroup.endWave(wave);
  wave.lastAddress = wave.pc;
  Step& step = program_->at(wave.pc);
  const uint64_t exec = wave.exec();
  ++step.executions;
  if (engine_.options.profiles) step.activeLanes += static_cast<unsigned>(std::popcount(exec));
  if (wave.tape) wave.tape->push_back(TapeWord::make(TapeWord::Instruction, wave.pc / 4));
  wave.hazards.check(step, program_->hazardMemo);
  wave.pc += step.sizeBytes;
  if (isIndexed(wave, step)) [[unlikely]] {
    execute(wave, program_->withIndexApplied(step, wave), exec);
  } else {
    execute(wave, step, exec);
  }
  if (wave.pc != step.address + step.sizeBytes) ++step.jumps;
}

template <Hazards::Kind Kind, bool Sanitizes>
void Executor::runQuicklyAs(Wave& wave, uint64_t endClock) {
  Program& program = *program_;
  Tape* const tape = wave.tape;
  const uint32_t vgprLimit = wave.vgprLimit;
  uint64_t stepsLeft = endClock - wave.clock;
  wave.lastAddress = wave.pc;
  for (Step* step = &program.at(wave.pc); !step->needsCare;) {
    ++step->executions;
    if (tape) [[unlikely]]
      tape->push_back(TapeWord::make(TapeWord::Instruction, step->address / 4));
    wave.hazards.checkAs<Kind>(*step, program.hazardMemo);
    wave.pc = step->address + step->sizeBytes;
    if (Sanitizes || step->hasEffect) {
      if (step->vgprsNeeded > vgprLimit) faultOnVgprLimit(wave, *step);
      wave.waits.check(*step);
      Sanitizes ? sanitizer_->run(wave, *step) : step->run(wave, *step);
    }
    if (!--stepsLeft) break;
    wave.lastAddress = wave.pc;
    step = &program.after(*step, wave.pc);
  }
  wave.clock = endClock - stepsLeft;
}

void Executor::runQuickly(Wave& wave, uint64_t endClock) {
  using enum Hazards::Kind;
  const bool forwards = wave.hazards.kind() == Forwarding;
  if (!sanitizer_) {
    forwards ? runQuicklyAs<Forwarding, false>(wave, endClock) : runQuicklyAs<WaitStates, false>(wave, endClock);
  } else if (wave.clock) {  // the sanitizer tells a wave's first step by its clock, which stands still in the loop
    forwards ? runQuicklyAs<Forwarding, true>(wave, endClock) : runQuicklyAs<WaitStates, true>(wave, endClock);
  }
}

uint64_t Executor::run(Wave& wave, uint64_t budget) {
  const bool isWatched = engine_.options.profiles || isTraced(wave) || !engine_.dispatch.kernel;
  const uint64_t start = wave.clock, end = start + budget;
  wave.yields = false;
  try {
    for (; wave.state == Wave::State::Running && !wave.yields && wave.clock != end; ++wave.clock) {
      if (!isWatched && !wave.mode.has(Mode::kIndexesRegisters | Mode::kSkipsVectors) && !wave.hazards.followsGws())
        runQuickly(wave, end);
      if (wave.clock == end) break;
      runCarefully(wave);
    }
  } catch (const Fault& fault) {
    throw errorAt(wave, fault);
  }
  return wave.clock - start;
}

KernelFault Executor::errorAt(const Wave& wave, const Fault& fault) const {
  const std::array<uint32_t, 3>&id = wave.workgroup.id, &block = wave.workgroup.size;
  const unsigned lane = fault.lane == Fault::kNoLane ? wave.firstActiveLane() : static_cast<unsigned>(fault.lane);
  const bool hasLane = fault.lane != Fault::kNoLane || wave.exec();
  KernelFault error;
  error.message = format("at {}, {}: '{}' {}", program_->placeOf(wave.lastAddress),
                         hasLane ? format("lane {}", lane) : "with no lane active", program_->textAt(wave.lastAddress),
                         fault.message);
  error.codeAddress = wave.lastAddress;
  error.workgroup = id;
  if (const std::optional<uint64_t> address = engine_.memory.refusedAddress()) {
    error.kind = KernelFault::Kind::Memory;
    error.memoryAddress = *address;
  } else if (fault.isTrap) {
    error.kind = KernelFault::Kind::Trap;
  }
  if (!fault.relation.empty()) {
    const auto address = static_cast<uint32_t>(fault.relatedAddress);
    error.notes.push_back(
        format("{} is at {}: '{}'", fault.relation, program_->placeOf(address), program_->textAt(address)));
  }
  std::string& note =
      error.notes.emplace_back(format("in wave {} of workgroup ({}, {}, {})", wave.index, id[0], id[1], id[2]));
  const unsigned item = wave.index * wave.laneCount + lane;
  if (hasLane) {
    error.workItem = {item % block[0], item / block[0] % block[1], item / block[0] / block[1]};
    append(note, ", work-item ({}, {}, {})", error.workItem[0], error.workItem[1], error.workItem[2]);
  }
  return error;
}
}  // namespace swell::sim
