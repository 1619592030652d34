// The workgroups are dealt evenly to the card's units, and the launch takes as long as one unit does for its part. That
// unit is modelled, with its share of what units have in common (sharing_probes.cpp). If its part is long, it replays
// only two or three rounds of workgroups, drawn from all over the launch, and as many that the last round is as full
// as it would be. The others take the time that the sample shows for each while the unit is full.
#include "sim/timing/chip_model.h"

#include <cmath>
#include <numbers>

namespace swell::sim {
namespace {
constexpr uint64_t kFewestSampled = 8;
constexpr size_t kMostWordsKept = size_t{1} << 27;
/// A resource that is busy for this share of the time bounds the kernel. If none is, its waves mostly wait.
constexpr double kBoundingShare = 0.6;
/// A workgroup that is this much longer than any of the sample may be the last to end.
constexpr double kOutlierFactor = 1.1;

size_t wordsOf(const std::vector<Tape>& tapes) {
  size_t words = 0;
  for (const Tape& tape : tapes) words += tape.size();
  return words;
}

/// One from each of as many equal parts of the launch, at a place that varies so that they share no row or column.
std::vector<uint64_t> drawSample(uint64_t workgroups, uint64_t onUnit, unsigned resident) {
  const uint64_t fewest = std::max<uint64_t>(2 * resident + 1, kFewestSampled);
  const uint64_t count = onUnit <= fewest ? onUnit : fewest + (onUnit - fewest) % resident;
  std::vector<uint64_t> sample;
  for (uint64_t part = 0; part < count; ++part) {
    const uint64_t first = workgroups * part / count, size = workgroups * (part + 1) / count - first;
    const double place = std::fmod(static_cast<double>(part + 1) * std::numbers::phi, 1.0);
    sample.push_back(first + static_cast<uint64_t>(place * static_cast<double>(size)));
  }
  return sample;
}
}  // namespace

ChipModel::ChipModel(const Dispatch& dispatch, const Options& options, Program& program)
    : dispatch_(dispatch),
      options_(options),
      program_(program),
      card_(cardOf(dispatch.target)),
      resident_(workgroupsThatFit(dispatch)),
      onUnit_((dispatch.packet.workgroupCount() - 1) / card_.units + 1),
      probes_(dispatch.packet.grid),
      sample_(drawSample(dispatch.packet.workgroupCount(), onUnit_, resident_)) {
  std::ranges::set_union(sample_, probes_.workgroups(), std::back_inserter(needed_));
}

void ChipModel::add(uint64_t workgroup, const std::vector<Tape>& tapes) {
  const bool isSampled = std::ranges::binary_search(sample_, workgroup);
  if (isSampled && wordsKept_ < kMostWordsKept) {
    wordsKept_ += wordsOf(tapes);
    tapes_.emplace(workgroup, tapes);
  }
  if (!std::ranges::binary_search(probes_.workgroups(), workgroup)) return;
  probes_.add(workgroup, tapes);
  if (!isSampled && wordsOf(tapes) > wordsOf(longest_)) longest_ = tapes;
}

/// The cycles of all the unit's workgroups, given those of the sample.
double ChipModel::extrapolate(std::span<const Start> starts, double cycles) const {
  const auto sampled = static_cast<double>(starts.size());
  if (starts.size() == onUnit_) return cycles;
  if (starts.size() <= 2 * size_t{resident_}) return cycles * static_cast<double>(onUnit_) / sampled;
  // Whole rounds up to the last start. The first round is left out, because it starts all at once.
  const size_t last = starts.size() - 1, first = last - (last - resident_) / resident_ * resident_;
  double allWords = 0, wordsInRounds = 0;
  for (size_t at = 0; at <= last; ++at) {
    allWords += starts[at].words;
    if (at + resident_ > first && at + resident_ <= last) wordsInRounds += starts[at].words;
  }
  const double cyclesInRounds = static_cast<double>(starts[last].time) - static_cast<double>(starts[first].time);
  const double cyclesForEach = std::max(cyclesInRounds, 0.0) / wordsInRounds * allWords / sampled;
  return cycles + (static_cast<double>(onUnit_) - sampled) * cyclesForEach;
}

void ChipModel::describe(const UnitModel& model, double sampled, double cycles, ChipTime& time) const {
  std::map<uint32_t, double> operationsByPeak;
  for (const auto& [address, timed] : model.unit().steps)
    if (timed.cost.operations)
      operationsByPeak[timed.cost.peakOperationsPerCycle] +=
          static_cast<double>(timed.cost.operations * timed.executions);
  const double scale = static_cast<double>(dispatch_.packet.workgroupCount()) / sampled;
  double most = 0, peak = dispatch_.target.timing->floatOperationsPerCycle;
  for (const auto& [rate, operations] : operationsByPeak) {
    time.operations += operations * scale;
    if (operations > most) peak = rate;
    most = std::max(most, operations);
  }
  time.memoryBytes = std::round(model.unit().memory.memoryBytes() * scale);
  time.peakOperationsPerSecond = peak * kSimdsInUnit * card_.units * card_.megahertz * 1e6;
  time.peakBytesPerSecond = card_.memoryBandwidth * 1e9;

  const double launchCycles = double{card_.launchMicroseconds} * card_.megahertz;
  time.busy = model.busyCycles();
  for (double& busy : time.busy)
    busy = std::min(1.0, busy * static_cast<double>(onUnit_) / sampled / (cycles + launchCycles));
  const auto busiest = std::ranges::max_element(time.busy);
  time.bound = static_cast<Bound>(busiest - time.busy.begin());
  if (*busiest * (cycles + launchCycles) < kBoundingShare * cycles) time.bound = Bound::Latency;
  if (launchCycles > cycles) time.bound = Bound::Launch;
}

void ChipModel::finish(Statistics& statistics) {
  const Surroundings surroundings = probes_.surroundings(card_, resident_);
  UnitModel model(dispatch_, options_, program_, surroundings);
  std::vector<Start> starts;
  for (auto& entry : tapes_) {
    const auto words = static_cast<double>(wordsOf(entry.second));
    starts.push_back({model.add(std::move(entry.second)), words});
  }
  double cycles = extrapolate(starts, static_cast<double>(model.finish()));
  // A short sample can flatter, but no launch ends before its busiest resource has done its work.
  const auto sampled = static_cast<double>(starts.size());
  cycles = std::max(cycles, std::ranges::max(model.busyCycles()) * static_cast<double>(onUnit_) / sampled);
  if (static_cast<double>(wordsOf(longest_)) > kOutlierFactor * std::ranges::max(starts, {}, &Start::words).words) {
    UnitModel alone(dispatch_, options_, program_, surroundings);
    alone.add(std::move(longest_));
    cycles = std::max(cycles, static_cast<double>(alone.finish()));
  }

  ChipTime& time = statistics.chip.emplace();
  std::ranges::copy(card_.name, time.card.begin());
  time.microseconds = cycles / card_.megahertz + card_.launchMicroseconds;
  time.workgroupsSampled = starts.size();
  describe(model, sampled, cycles, time);
  if (statistics.isSample) model.reportStalls(statistics);
}
}  // namespace swell::sim
