#pragma once

#include <span>
#include <vector>

#include "ir/module.h"
#include "r600/group_builder.h"

namespace swell::r600 {
/// Collects a kernel's control-flow program and its clauses, and encodes them. Groups gather in an open run, which is
/// cut into clauses when something else follows.
class ClauseWriter {
 public:
  void addGroups(std::span<const PackedGroup> groups);
  /// Adds one instruction after all that is there, in the last group if it fits and does not depend on it.
  void addInstruction(const Candidate& candidate);
  void addBarrier();
  void addFetches(std::span<const FetchInst> fetches);
  /// Returns its address.
  uint32_t addFlow(const FlowInst& inst);
  /// Closes the open run with a last clause of kind `op`. Returns false if there is no run.
  bool endRun(FlowOp op = FlowOp::Alu);

  /// Predicates what is added from now on, and keeps it in the clause of what came last.
  void setPredication(Predication predication);

  /// The address of the next control-flow instruction, if no run is open.
  uint32_t nextAddress() const { return uint32_t(flow_.size()); }
  FlowInst& flowAt(uint32_t address) { return flow_[address]; }

  /// Ends the program, and makes it the content of `symbol`.
  void finish(Symbol& symbol);

 private:
  bool tryJoinLastGroup(const Candidate& candidate);
  void writeClause(std::span<const PackedGroup> groups, FlowOp op);

  std::vector<FlowInst> flow_;  ///< a clause's address counts from the first of its kind until `finish`
  std::vector<uint64_t> fetchWords_, aluWords_;
  std::vector<DataRelocation> relocations_;  ///< likewise
  std::vector<PackedGroup> run_;
  size_t firstOpenGroup_ = 0;  ///< those before it run for other lanes, so nothing joins them or reads their PV
  Predication predication_ = Predication::Off;
};
}  // namespace swell::r600
