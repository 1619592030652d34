#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/timing/chip_model.h"
#include "sim/timing/unit_model.h"

namespace swell::sim {
struct Workgroup;

/// The two figures of a launch: the cycles of all its workgroups on one unit, and its time on the whole card.
class TimingModel {
 public:
  TimingModel(const Dispatch& dispatch, const Options& options, Program& program);

  /// The workgroups that are enough for the time on the card, rising.
  const std::vector<uint64_t>& sample() const { return chip_.workgroups(); }
  /// Says that no others are going to run.
  void expectSample() { unit_.reset(); }
  /// Takes the tapes of a workgroup that has ended.
  void add(Workgroup& workgroup);
  /// Adds the figures and the stalls.
  void finish(Statistics& statistics);
  /// Throws an Error before the tapes of workgroups that are still running use up the host's memory.
  static void checkTapeSize(std::span<const std::unique_ptr<Workgroup>> running);

 private:
  ChipModel chip_;
  std::optional<UnitModel> unit_;
};
}  // namespace swell::sim
