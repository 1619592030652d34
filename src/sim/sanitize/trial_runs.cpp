#include "sim/sanitize/trial_runs.h"

#include <algorithm>

namespace swell::sim {
namespace {
/// As integers and floats of any width, these are zero, all ones, very large and very negative.
constexpr uint32_t kPatterns[] = {0, UINT32_MAX, 0x7b7b7b7b, 0xfbfbfbfb};

std::span<uint32_t> valuesOf(Wave& wave, Reg reg) {
  return isScalar(reg) ? std::span(&wave.scalar(reg), 1) : std::span(wave.row(reg).lanes, wave.laneCount);
}

uint64_t lanesThatMatter(const Wave& wave, const Step& step) {
  const OpInfo& row = *step.info;
  const bool keepsToActiveLanes =
      row.unit == Unit::VectorAlu && row.has(Trait::ReadsExec) && !row.has(Trait::CrossLane) && !step.hasDpp();
  return keepsToActiveLanes ? wave.exec() : wave.allLanes;
}

bool isUndefined(Reg reg, uint64_t lanes, const UndefinedRegisters& undefined) {
  return undefined.lanes(reg) & (isScalar(reg) ? 1 : lanes);
}

/// A result may keep some of its old bits, so its registers count too.
bool touchesUndefined(const Step& step, uint64_t lanes, const UndefinedRegisters& undefined) {
  for (const std::span<const RegisterUse> uses : {std::span<const RegisterUse>(step.reads), {step.writes}})
    for (const RegisterUse& use : uses)
      for (unsigned dword = 0; dword < use.count; ++dword)
        if (isUndefined(use.reg() + dword, lanes, undefined)) return true;
  return step.info->has(Trait::ReadsScc | Trait::WritesScc) && undefined.lanes(Reg::Scc);
}

/// Whether each undefined byte of a trial's result is still that of a pattern.
bool isCopyOfPatterns(uint32_t value, uint32_t undefinedBits) {
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const uint32_t mask = undefinedBits & 0xffU << shift;
    if (std::ranges::all_of(kPatterns, [&](uint32_t pattern) { return (value ^ pattern) & mask; })) return false;
  }
  return true;
}
}  // namespace

bool TrialRuns::canRepeat(const Step& step) {
  const OpInfo& row = *step.info;
  if (row.has(Trait::SideEffects | Trait::Call | Trait::Terminator | Trait::WritesMode | Trait::WritesM0)) return false;
  if (row.unit == Unit::Lds) return row.has(Trait::CrossLane) && !row.accessesMemory();
  return row.isVectorAlu() || (row.isScalarAlu() && row.sources[0].type != OperandType::Hwreg);
}

TrialRuns::Touched& TrialRuns::touch(Reg reg) {
  const auto found = std::ranges::find(touched_, reg, &Touched::reg);
  return found != touched_.end() ? *found : touched_.emplace_back(Touched{reg});
}

void TrialRuns::listRegisters(const Step& step) {
  touched_.clear();
  for (const RegisterUse& use : step.reads) {
    for (uint8_t dword = 0; dword < use.count; ++dword) {
      Touched& entry = touch(use.reg() + dword);
      entry = {.reg = entry.reg, .isRead = true, .operand = use.operand, .dword = dword};
    }
  }
  if (step.info->has(Trait::ReadsScc)) touch(Reg::Scc).isRead = true;
  for (const RegisterUse& use : step.writes) {
    for (unsigned dword = 0; dword < use.count; ++dword) {
      Touched& entry = touch(use.reg() + dword);
      entry.isWritten = true;
      entry.isMask = use.isMask;
    }
  }
  if (step.info->has(Trait::WritesScc)) touch(Reg::Scc).isWritten = touch(Reg::Scc).isMask = true;
  if (values_.size() < touched_.size()) values_.resize(touched_.size());
}

Origin TrialRuns::originOfSources(uint64_t lanes, const UndefinedRegisters& undefined) const {
  Origin origin;
  for (const Touched& entry : touched_) {
    if (!entry.isRead || !isUndefined(entry.reg, lanes, undefined)) continue;
    if (!origin.read || (undefined.origin(entry.reg).isComputed && !origin.isComputed))
      origin = undefined.origin(entry.reg);
  }
  return origin;
}

void TrialRuns::runTrial(Wave& wave, const Step& step, unsigned trial, const UndefinedRegisters& undefined) {
  for (const Touched& entry : touched_) {
    const std::span<uint32_t> values = valuesOf(wave, entry.reg);
    const bool copiesOtherSource = trial == kPatternTrials && entry.operand < 2;
    for (const unsigned lane : LanesOf(undefined.lanes(entry.reg))) {
      // Each source has another pattern, so that their difference is undefined too.
      uint32_t guess = kPatterns[(trial + entry.operand) % kPatternTrials];
      if (copiesOtherSource) {
        const unsigned otherLane = isScalar(entry.reg) ? wave.firstActiveLane() : lane;
        guess =
            static_cast<uint32_t>(wave.laneValue(step.inst.sources[1 - entry.operand], otherLane) >> 32 * entry.dword);
      }
      values[lane] ^= (values[lane] ^ guess) & undefined.bits(entry.reg, lane);
    }
  }
  step.run(wave, step);
  for (size_t index = 0; index < touched_.size(); ++index) {
    const std::span<uint32_t> values = valuesOf(wave, touched_[index].reg);
    if (touched_[index].isWritten) std::ranges::copy(values, values_[index].after[trial].lanes);
    std::copy_n(values_[index].before.lanes, values.size(), values.begin());
  }
}

void TrialRuns::noteResult(Wave& wave, size_t index, unsigned trials, Origin origin,
                           UndefinedRegisters& undefined) const {
  const Touched& entry = touched_[index];
  const std::span<const Row> results(values_[index].after, trials);
  const std::span<const uint32_t> values = valuesOf(wave, entry.reg);
  Row bits = {};
  for (const Row& result : results)
    for (unsigned lane = 0; lane < values.size(); ++lane) bits[lane] |= result[lane] ^ values[lane];

  const uint64_t active = isScalar(entry.reg) ? 1 : wave.exec();
  bool isFromSources = false;
  for (const unsigned lane : LanesOf(origin.read ? active : 0)) {
    if (!bits[lane]) continue;
    isFromSources = true;
    const auto isCopy = [&](const Row& result) { return isCopyOfPatterns(result[lane], bits[lane]); };
    origin.isComputed |= entry.isMask || !std::ranges::all_of(results, isCopy);
    break;
  }
  const bool keepsOrigin = undefined.lanes(entry.reg) && !isFromSources;
  undefined.set(entry.reg, lowBits(static_cast<unsigned>(values.size())), bits,
                keepsOrigin ? undefined.origin(entry.reg) : origin);
}

void TrialRuns::run(Wave& wave, const Step& step, UndefinedRegisters& undefined) {
  const uint64_t lanes = lanesThatMatter(wave, step);
  if (!touchesUndefined(step, lanes, undefined)) return step.run(wave, step);

  listRegisters(step);
  for (size_t index = 0; index < touched_.size(); ++index)
    std::ranges::copy(valuesOf(wave, touched_[index].reg), values_[index].before.lanes);
  Origin origin = originOfSources(lanes, undefined);
  if (!origin.read) origin = originOfSources(wave.allLanes, undefined);

  // A permute counts as an access in flight.
  const std::optional<Waits> waits = step.info->unit == Unit::Lds ? std::optional(wave.waits) : std::nullopt;
  const unsigned trials = step.info->has(Trait::Compare) ? kMostTrials : kPatternTrials;
  for (unsigned trial = 0; trial < trials; ++trial) {
    runTrial(wave, step, trial, undefined);
    if (waits) wave.waits = *waits;
  }
  step.run(wave, step);
  for (size_t index = 0; index < touched_.size(); ++index)
    if (touched_[index].isWritten) noteResult(wave, index, trials, origin, undefined);
}
}  // namespace swell::sim
