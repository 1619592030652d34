#pragma once

#include <map>
#include <vector>

#include "sim/timing/sharing_probes.h"
#include "sim/timing/unit_model.h"

namespace swell::sim {
/// The time of a launch on a whole card, from a sample of its workgroups.
class ChipModel {
 public:
  ChipModel(const Dispatch& dispatch, const Options& options, Program& program);

  /// The numbers of the workgroups that it needs, rising.
  const std::vector<uint64_t>& workgroups() const { return needed_; }
  /// Takes what it needs of any workgroup.
  void add(uint64_t workgroup, const std::vector<Tape>& tapes);
  /// Sets `chip`, and for a sample also the stalls.
  void finish(Statistics& statistics);

 private:
  struct Start {
    uint64_t time;
    double words;  ///< on the workgroup's tapes, which measure its work
  };
  double extrapolate(std::span<const Start> starts, double cycles) const;
  void describe(const UnitModel& model, double sampled, double cycles, ChipTime& time) const;

  const Dispatch& dispatch_;
  const Options& options_;
  Program& program_;
  const Card& card_;
  const unsigned resident_;  ///< workgroups on a unit at once
  const uint64_t onUnit_;    ///< workgroups that pass through the busiest unit
  SharingProbes probes_;
  std::vector<uint64_t> sample_, needed_;
  std::map<uint64_t, std::vector<Tape>> tapes_;  ///< of the sample
  size_t wordsKept_ = 0;
  std::vector<Tape> longest_;  ///< among the probes
};
}  // namespace swell::sim
