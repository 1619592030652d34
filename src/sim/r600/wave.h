#pragma once

#include <deque>
#include <span>
#include <vector>

#include "sim/r600/arithmetic.h"
#include "sim/r600/branch_stack.h"
#include "sim/r600/dispatch.h"

namespace swell::r600 {
/// Up to 64 work-items that run in step. wave.cpp has the control flow, wave_alu.cpp the groups and wave_memory.cpp
/// the accesses.
class Wave {
 public:
  enum class State : uint8_t { Running, AtBarrier, Ended };

  /// `firstItem` counts within the workgroup. `seed` chooses the garbage in its registers.
  Wave(const Dispatch& dispatch, std::span<uint8_t> lds, const std::array<uint32_t, 3>& workgroup, uint32_t firstItem,
       uint64_t seed);

  /// Runs one control-flow instruction, group or fetch. A fault throws an Error that names the instruction.
  void step();
  /// The address and the text of what `step` runs next.
  std::string describeNext() const;

  State state = State::Running;

 private:
  Lanes& registerAt(unsigned number, unsigned channel) { return registers_[number * kChannels + channel]; }
  const Step& current() const { return dispatch_.kernel.program[address_]; }

  void runFlow(const FlowInst& inst);
  void leaveClause(const FlowInst& inst);
  void goTo(const FlowInst& from, uint32_t address);

  void runGroup(const Group& group);
  uint64_t lanesOf(const AluInst& inst) const;
  void read(const Source& source, const Group& group, uint64_t lanes, Lanes& into);
  uint32_t uniformValueOf(const Source& source, const Group& group) const;
  uint32_t& relativeDword(unsigned base, unsigned channel, unsigned lane);
  void commit(const AluInst& inst, uint64_t lanes, Lanes& result);

  void accessLds(R600Op op, const SourceLanes& sources, uint64_t lanes);
  void fetch(const FetchInst& inst);
  const uint8_t* bytesToFetch(Buffer buffer, uint32_t address, unsigned size, unsigned lane);
  void writeRat(const RatAccess& access);
  /// Returns what the dword held.
  uint32_t updateGlobalDword(uint32_t index, RatOp op, uint32_t first, uint32_t second, unsigned lane) const;
  uint32_t& oldValueAt(uint32_t slot, unsigned lane);

  const Dispatch& dispatch_;
  std::span<uint8_t> lds_;
  std::vector<Lanes> registers_;
  BranchStack stack_;
  uint32_t address_ = 0;
  uint32_t numberOnChip_;  ///< its engine times kWavesInEngine, plus its id there

  enum class Delivery : uint8_t { Arrived, Awaitable, Unacknowledged };
  Delivery oldValuesDelivery_ = Delivery::Arrived;  ///< of the last global atomic
  Lanes oldValues_;                                 ///< its share of Buffer::OldValues

  // The state of a clause.
  bool isInClause_ = false;
  uint32_t placeInClause_ = 0;
  Lanes previous_[kSlots] = {};
  Lanes index_ = {};
  uint64_t predicate_ = 0;
  uint64_t activeAfterClause_ = 0;
  std::deque<Lanes> ldsQueue_;
};

/// Calls `visit` with the number of each set bit.
template <class Visit>
void forEachLane(uint64_t lanes, Visit&& visit) {
  for (; lanes; lanes &= lanes - 1) visit(unsigned(__builtin_ctzll(lanes)));
}
}  // namespace swell::r600
