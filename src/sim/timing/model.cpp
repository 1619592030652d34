#include "sim/timing/model.h"

#include "sim/workgroup.h"

namespace swell::sim {
namespace {
constexpr size_t kMostTapeWords = size_t{1} << 28;
}  // namespace

TimingModel::TimingModel(const Dispatch& dispatch, const Options& options, Program& program)
    : chip_(dispatch, options, program) {
  const uint64_t busyUnits = std::min<uint64_t>(dispatch.packet.workgroupCount(), cardOf(dispatch.target).units);
  unit_.emplace(dispatch, options, program, Surroundings{.busyUnits = static_cast<unsigned>(busyUnits)});
}

void TimingModel::checkTapeSize(std::span<const std::unique_ptr<Workgroup>> running) {
  size_t words = 0;
  for (const auto& workgroup : running)
    for (const Tape& tape : workgroup->tapes) words += tape.size();
  if (words > kMostTapeWords)
    fail("a workgroup runs too long for the timing model to record it; run it without statistics");
}

void TimingModel::add(Workgroup& workgroup) {
  chip_.add(workgroup.number, workgroup.tapes);
  if (unit_) unit_->add(std::move(workgroup.tapes));
}

void TimingModel::finish(Statistics& statistics) {
  statistics.isSample = !unit_;
  if (unit_) {
    statistics.cycles = unit_->finish();
    unit_->reportStalls(statistics);
  }
  chip_.finish(statistics);
}
}  // namespace swell::sim
