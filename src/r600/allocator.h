#pragma once

#include <span>

#include "r600/block_lives.h"
#include "r600/value_table.h"

namespace swell::r600 {
/// Gives values their places as the scheduler issues their definitions, block by block in the function's order. A
/// result's channel is also its slot, so the two cannot be chosen apart.
class Allocator {
 public:
  /// Sets the private frame aside, and `reserved` unless it is None. With a frugal table, a value
  /// has its place only in the blocks that need it, so the arms of a branch share more.
  Allocator(const Function& function, ValueTable& values, Place reserved);

  const RegisterFile& registers() const { return registers_; }

  /// Places the block's phis and inputs.
  void startBlock(BlockId block);
  void endBlock();

  /// Frees what these sources read for the last time, since a result may take its place. `restore` undoes that.
  void consume(std::span<const Operand> sources);
  void restore(std::span<const Operand> sources);

  /// Whether `value` would do better to wait until its phi's place is free.
  bool shouldWait(const Operand& value) const;
  /// A place in one of `channels`, and at best in one of `bestChannels`, which are masks; None if there is none now.
  Place choose(const Operand& value, unsigned channels, unsigned bestChannels) const;
  void assign(const Operand& value, Place place);
  /// Assigns the results that are values to one register, or changes nothing and returns false.
  bool assignTogether(std::span<const Operand> results);

 private:
  Place hintFor(const Operand& value) const;
  bool isFreeFor(const ValueState& state, Place place) const {
    return place != Place::None && !registers_.taken().has(place) && state.channelMask() >> channelOf(place) & 1;
  }
  Place inheritedPlace(const Inst& phi) const;
  void occupy(const Operand& value, Place place);
  void reserveFrame(const Function& function);

  const Function& function_;
  ValueTable& values_;
  RegisterFile registers_;
  std::vector<BlockLives> lives_;  ///< only for a frugal table
  ValueId owners_[kPlaces];
  BlockId block_ = BlockId(0);
};
}  // namespace swell::r600
