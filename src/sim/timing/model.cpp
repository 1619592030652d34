#include "sim/timing/model.h"

#include "sim/workgroup.h"
#include "target/occupancy.h"

namespace swell::sim {
namespace {
constexpr size_t kMostTapeWords = size_t{1} << 28;

constexpr auto kIsLater = [](uint64_t a, uint64_t b) { return a > b; };

unsigned workgroupsThatFit(const Dispatch& dispatch) {
  const Target& target = dispatch.target;
  const unsigned wavesPerSimd =
      std::min(wavesForVgprs(target, dispatch.vgprs + dispatch.agprs), wavesForSgprs(target, dispatch.sgprs));
  unsigned workgroups = wavesPerSimd * target.simdsPerCu / dispatch.wavesPerWorkgroup;
  if (dispatch.wavesPerWorkgroup > 1)
    workgroups = std::min(workgroups, target.hasWave32 ? kBarriersOnRdna : kBarriersOnGcn);
  if (dispatch.ldsBytes) workgroups = std::min(workgroups, target.ldsBytesPerCu / dispatch.ldsBytes);
  return std::max(workgroups, 1U);
}
}  // namespace

TimingModel::TimingModel(const Dispatch& dispatch, const Options& options, Program& program)
    : unit_(dispatch.target, program, options),
      wavesPerWorkgroup_(dispatch.wavesPerWorkgroup),
      slots_(workgroupsThatFit(dispatch)),
      waves_(slots_.size() * wavesPerWorkgroup_) {
  SWELL_CHECK(waves_.size() <= 256);
  for (auto slot = static_cast<unsigned>(slots_.size()); slot-- > 0;) freeSlots_.push_back(slot);
}

void TimingModel::checkTapeSize(std::span<const std::unique_ptr<Workgroup>> running) {
  size_t words = 0;
  for (const auto& workgroup : running)
    for (const Tape& tape : workgroup->tapes) words += tape.size();
  if (words > kMostTapeWords)
    fail("a workgroup runs too long for the timing model to record it; run it without statistics");
}

void TimingModel::schedule(unsigned wave) {
  ready_.push_back(waves_[wave]->time() << 8 | wave);
  std::ranges::push_heap(ready_, kIsLater);
}

void TimingModel::add(std::vector<Tape> tapes) {
  while (freeSlots_.empty()) advanceEarliestWave();
  const unsigned slot = freeSlots_.back();
  freeSlots_.pop_back();
  slots_[slot].liveWaves = wavesPerWorkgroup_;
  for (unsigned index = 0; index < wavesPerWorkgroup_; ++index) {
    const unsigned wave = slot * wavesPerWorkgroup_ + index;
    waves_[wave] = std::make_unique<WaveReplay>(unit_, unit_.simds[wave % unit_.simds.size()], std::move(tapes[index]),
                                                slots_[slot].time);
    schedule(wave);
  }
}

void TimingModel::advanceEarliestWave() {
  std::ranges::pop_heap(ready_, kIsLater);
  const unsigned wave = ready_.back() & 0xff;
  ready_.pop_back();
  const WaveReplay::Stop stop = waves_[wave]->advance(ready_.empty() ? UINT64_MAX : ready_.front() >> 8);
  if (stop == WaveReplay::Stop::Later) return schedule(wave);

  Slot& slot = slots_[wave / wavesPerWorkgroup_];
  slot.time = std::max(slot.time, waves_[wave]->time());
  if (stop == WaveReplay::Stop::AtBarrier) {
    slot.atBarrier.push_back(wave);
  } else if (!--slot.liveWaves) {
    freeSlots_.push_back(wave / wavesPerWorkgroup_);
  }
  if (slot.atBarrier.size() < slot.liveWaves) return;
  for (const unsigned waiting : slot.atBarrier) {
    waves_[waiting]->leaveBarrier(slot.time);
    schedule(waiting);
  }
  slot.atBarrier.clear();
}

void TimingModel::finish(Statistics& statistics) {
  while (!ready_.empty()) advanceEarliestWave();
  statistics.cycles = std::ranges::max_element(slots_, {}, &Slot::time)->time;
  statistics.stalls = unit_.stalls;
  statistics.residentWaves = static_cast<uint32_t>(waves_.size());
  for (InstructionProfile& row : statistics.profile)
    if (row.address / 4 < unit_.stallsByAddress.size()) row.stalls = unit_.stallsByAddress[row.address / 4];
}
}  // namespace swell::sim
