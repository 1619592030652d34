// Each wave runs ahead on its own until an instruction needs a pipeline, because the end of every access is known when
// it issues. Each SIMD then knows which of its waves can issue first: the one whose operands and pipeline are ready
// soonest, and among equals the one of the highest priority, then the oldest. The SIMD with the earliest such issue
// goes next, so the LDS and the caches see their requests in the order of time.
#include "sim/timing/unit_model.h"

#include "target/occupancy.h"

namespace swell::sim {
namespace {
constexpr unsigned kHighestPriority = 3;

UnitShape shapeFor(const Dispatch& dispatch) {
  if (!dispatch.target.hasWgpMode) return UnitShape::ComputeUnit;
  return !dispatch.kernel || dispatch.kernel->descriptor.wgpMode ? UnitShape::Processor : UnitShape::SplitProcessor;
}
}  // namespace

unsigned workgroupsThatFit(const Dispatch& dispatch) {
  const Target target = withCuMode(dispatch.target, shapeFor(dispatch) == UnitShape::SplitProcessor);
  const unsigned wavesPerSimd = std::min(wavesForVgprs(target, totalVgprs(target, dispatch.vgprs, dispatch.agprs)),
                                         wavesForSgprs(target, dispatch.sgprs));
  unsigned workgroups = wavesPerSimd * target.simdsPerCu / dispatch.wavesPerWorkgroup;
  if (dispatch.wavesPerWorkgroup > 1)
    workgroups = std::min(workgroups, target.cuMode ? kBarriersOnGcn : kBarriersOnRdna);
  if (dispatch.ldsBytes) workgroups = std::min(workgroups, target.ldsBytesPerCu / dispatch.ldsBytes);
  return std::max(workgroups, 1U) * kSimdsInUnit / target.simdsPerCu;
}

UnitModel::UnitModel(const Dispatch& dispatch, const Options& options, Program& program, Surroundings surroundings)
    : unit_(dispatch.target, shapeFor(dispatch), program, options, std::move(surroundings)),
      wavesPerWorkgroup_(dispatch.wavesPerWorkgroup),
      shape_(shapeFor(dispatch)),
      simds_(kSimdsInUnit),
      slots_(workgroupsThatFit(dispatch)),
      waves_(slots_.size() * wavesPerWorkgroup_) {
  for (auto slot = static_cast<unsigned>(slots_.size()); slot-- > 0;) freeSlots_.push_back(slot);
}

void UnitModel::Simd::arbitrate() {
  uint64_t best = UINT64_MAX;
  unsigned bestIndex = 0;
  for (unsigned index = 0; index < waves.size(); ++index) {
    const Candidate& wave = waves[index];
    const uint64_t key = std::max(wave.ready, freeAt[static_cast<unsigned>(wave.pipe)]) << 2 | wave.rank;
    bestIndex = key < best ? index : bestIndex;
    best = std::min(key, best);
  }
  nextIssue = best >> 2;
  winner = bestIndex;
}

void UnitModel::Simd::occupy(const IssueCost& cost) {
  freeAt[static_cast<unsigned>(cost.pipe)] = nextIssue + cost.busy;
  if (cost.pipe != Pipe::Vector) busy[static_cast<unsigned>(cost.pipe)] += cost.busy;
  if (!cost.vectorBusy) return;
  for (const Pipe pipe : {Pipe::Vector, Pipe::Transcendental, Pipe::Matrix})
    freeAt[static_cast<unsigned>(pipe)] = std::max(freeAt[static_cast<unsigned>(pipe)], nextIssue + cost.vectorBusy);
  // What a matrix instruction takes of the vector unit counts as the matrix unit's.
  if (cost.pipe != Pipe::Matrix) busy[static_cast<unsigned>(Pipe::Vector)] += cost.vectorBusy;
}

unsigned UnitModel::simdOf(unsigned wave) const {
  if (shape_ != UnitShape::SplitProcessor) return wave % kSimdsInUnit;
  const unsigned slot = wave / wavesPerWorkgroup_;
  return slot % 2 * 2 + (slot / 2 * wavesPerWorkgroup_ + wave % wavesPerWorkgroup_) % 2;
}

uint64_t UnitModel::add(std::vector<Tape> tapes) {
  while (freeSlots_.empty()) SWELL_CHECK(issueNext());
  const unsigned slot = freeSlots_.back();
  freeSlots_.pop_back();
  slots_[slot].liveWaves = wavesPerWorkgroup_;
  const uint64_t start = slots_[slot].time ? slots_[slot].time + unit_.timing.workgroupStart : 0;
  const unsigned halves = shape_ == UnitShape::ComputeUnit ? 1 : 2;
  for (unsigned index = 0; index < wavesPerWorkgroup_; ++index) {
    const unsigned wave = slot * wavesPerWorkgroup_ + index, simd = simdOf(wave);
    const WaveReplay::Home home{.vectorCache = uint8_t(simd * halves / kSimdsInUnit), .lds = uint8_t(slot % halves)};
    waves_[wave] = std::make_unique<WaveReplay>(unit_, home, std::move(tapes[index]), start);
    simds_[simd].waves.push_back({.wave = static_cast<uint16_t>(wave)});
    toResume_.push_back(wave);
  }
  settle();
  return start;
}

/// Takes the wave to its next pipeline, its next barrier or its end.
void UnitModel::resume(unsigned wave) {
  WaveReplay& replay = *waves_[wave];
  std::vector<Candidate>& candidates = simds_[simdOf(wave)].waves;
  const auto candidate = std::ranges::find(candidates, wave, &Candidate::wave);
  const WaveReplay::Stop why = replay.advance();
  if (why != WaveReplay::Stop::AtPipe) return stop(wave, why);
  *candidate = {replay.time(), replay.next().pipe, uint8_t(kHighestPriority - replay.priority()), candidate->wave};
}

void UnitModel::stop(unsigned wave, WaveReplay::Stop why) {
  std::vector<Candidate>& candidates = simds_[simdOf(wave)].waves;
  const auto candidate = std::ranges::find(candidates, wave, &Candidate::wave);
  Slot& slot = slots_[wave / wavesPerWorkgroup_];
  slot.time = std::max(slot.time, waves_[wave]->time());
  if (why == WaveReplay::Stop::AtBarrier) {
    candidate->ready = kNever;
    slot.atBarrier.push_back(wave);
  } else {
    candidates.erase(candidate);
    if (!--slot.liveWaves) freeSlots_.push_back(wave / wavesPerWorkgroup_);
  }
  if (slot.atBarrier.size() < slot.liveWaves) return;
  for (const unsigned waiting : slot.atBarrier) {
    waves_[waiting]->leaveBarrier(slot.time + (wavesPerWorkgroup_ > 1 ? unit_.timing.barrier : 0));
    toResume_.push_back(waiting);
  }
  slot.atBarrier.clear();
}

void UnitModel::settle() {
  while (!toResume_.empty()) {
    const unsigned wave = toResume_.back();
    toResume_.pop_back();
    resume(wave);
  }
  for (Simd& simd : simds_) simd.arbitrate();
}

/// False if no wave is left.
bool UnitModel::issueNext() {
  Simd& simd = *std::ranges::min_element(simds_, {}, &Simd::nextIssue);
  if (simd.nextIssue == kNever) return false;
  Candidate& candidate = simd.waves[simd.winner];
  WaveReplay& replay = *waves_[candidate.wave];
  simd.occupy(replay.next());
  replay.issue(simd.nextIssue);
  if (const WaveReplay::Stop why = replay.advance(); why != WaveReplay::Stop::AtPipe) {
    stop(candidate.wave, why);
    settle();
    return true;
  }
  candidate = {replay.time(), replay.next().pipe, uint8_t(kHighestPriority - replay.priority()), candidate.wave};
  simd.arbitrate();
  return true;
}

uint64_t UnitModel::finish() {
  while (issueNext()) {
  }
  return std::ranges::max_element(slots_, {}, &Slot::time)->time;
}

void UnitModel::reportStalls(Statistics& statistics) const {
  statistics.residentWaves = static_cast<uint32_t>(waves_.size());
  for (const auto& entry : unit_.steps)
    std::ranges::transform(statistics.stalls, entry.second.stalls, statistics.stalls.begin(), std::plus());
  for (InstructionProfile& row : statistics.profile)
    if (const auto step = unit_.steps.find(static_cast<uint32_t>(row.address)); step != unit_.steps.end())
      row.stalls = step->second.stalls;
}

std::array<double, kResources> UnitModel::busyCycles() const {
  std::array<double, kResources> cycles = {};
  constexpr std::pair<Pipe, Bound> kOwners[] = {{Pipe::Scalar, Bound::Scalar},
                                                {Pipe::Vector, Bound::Vector},
                                                {Pipe::Transcendental, Bound::Vector},
                                                {Pipe::Matrix, Bound::Matrix},
                                                {Pipe::Lds, Bound::Lds}};
  for (const Simd& simd : simds_) {
    for (const auto& [pipe, resource] : kOwners) {
      double& known = cycles[static_cast<unsigned>(resource)];
      known = std::max(known, static_cast<double>(simd.busy[static_cast<unsigned>(pipe)]));
    }
  }
  unit_.memory.reportBusy(cycles);
  return cycles;
}
}  // namespace swell::sim
