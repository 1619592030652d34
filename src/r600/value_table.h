#pragma once

#include <vector>

#include "ir/function.h"
#include "r600/register_file.h"

namespace swell::r600 {
/// What scheduling knows and decides of a value.
struct ValueState {
  static constexpr uint8_t kAnyChannel = 0xff;

  const Inst* sharedWrite = nullptr;  ///< the RatWrite whose data it shares a register with
  BlockId home = BlockId::None;
  /// Twice the last block that needs it, plus 1 if that needs it to its very end. Writes leave inactive lanes alone, so
  /// one stretch of the order of blocks covers every path.
  uint32_t end = 0;
  ValueId feeds = ValueId::None;      ///< a phi whose place it would best have
  ValueId continues = ValueId::None;  ///< the loop's phi from which a chain of last uses leads to it
  ValueId nextToEnd = ValueId::None;  ///< among those that last to the end of the same block
  uint32_t node = 0;                  ///< its definition among the nodes of its block
  uint32_t usesLeft = 0;              ///< in the block that it dies inside
  Place place = Place::None;          ///< stays set after its death
  Place wishedPlace = Place::None;    ///< of a phi: where the first value that feeds it went
  uint8_t channel = kAnyChannel;

  bool isBound() const { return channel != kAnyChannel; }
  bool diesInside(BlockId block) const { return end == 2 * index(block); }
  unsigned channelMask() const { return channel == kAnyChannel ? kAllChannels : 1U << channel; }
};

/// Frugal code is slower, and is the second try, once the registers have run out.
enum class RegisterUse : uint8_t { Generous, Frugal };

/// The live ranges of selected code, and the channels that its instructions demand.
class ValueTable {
 public:
  /// Adds a MOV wherever a source cannot be computed in the channel or the register that its user needs.
  /// A frugal table always does, so that no long-lived value crowds a channel.
  /// Cost: linear, times the depth of loops for a use inside them.
  ValueTable(Function& function, RegisterUse use);

  bool isFrugal() const { return isFrugal_; }
  /// Replaces the live ranges of the values that `block` reads by their parts in it.
  void confineTo(BlockId block, std::span<const ValueId> neededAtEnd);

  ValueState& operator[](ValueId value) { return states_[index(value) - firstValue_]; }
  ValueState& operator[](const Operand& value) { return (*this)[value.value()]; }
  const ValueState& operator[](const Operand& value) const { return states_[value.id() - firstValue_]; }
  /// The head of the list of values that die at the very end of `block`.
  ValueId firstToEnd(BlockId block) const { return firstToEnd_[index(block)]; }

 private:
  void bindChannels(BlockId block);
  void bindSources(Inst& inst, BlockId block);
  void bind(Operand& source, unsigned channel, const Inst* sharedWrite, BlockId block);
  bool canBind(const Operand& source, unsigned channel, const Inst* sharedWrite, BlockId block) const;
  void findEnds();
  /// `end` is the place of the use, counted as ValueState::end is.
  void noteUse(const Operand& source, BlockId block, uint32_t end);
  void linkPhis();
  void traceChains(const Block& block);
  void steerChain(Operand last, ValueId phi);

  Function& function_;
  bool isFrugal_;
  uint32_t firstValue_;  ///< the generic code's values come before it
  std::vector<ValueState> states_;
  std::vector<ValueId> firstToEnd_;
  std::vector<Inst*> rewritten_;
};
}  // namespace swell::r600
