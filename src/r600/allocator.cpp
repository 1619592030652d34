#include "r600/allocator.h"

#include <algorithm>
#include <bit>

#include "ir/edit_blocks.h"
#include "ir/generic.h"
#include "r600/operands.h"
#include "r600/private_frame.h"

namespace swell::r600 {
namespace {
/// How far a hint follows phis that feed phis, and how many of a phi's sources may lend it their place.
constexpr unsigned kHintDepth = 6, kInheritedSources = 4;

unsigned dataChannelsOf(const Inst& write) {
  unsigned channels = 0;
  for (unsigned channel = 0; channel < kChannels; ++channel)
    channels |= unsigned{write.source(1 + channel).isValue()} << channel;
  return channels;
}
}  // namespace

Allocator::Allocator(const Function& function, ValueTable& values, Place reserved)
    : function_(function), values_(values) {
  std::fill_n(owners_, kPlaces, ValueId::None);
  if (reserved != Place::None) registers_.take(reserved);
  reserveFrame(function);
  if (!values.isFrugal()) return;
  lives_ = findBlockLives(function);
  registers_.setReserveAside();
}

void Allocator::reserveFrame(const Function& function) {
  const std::array<unsigned, kChannels> ends = frameEndsOf(function);
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    for (unsigned number = kFirstFrameRegister; number < ends[channel]; ++number)
      registers_.take(placeAt(number, channel));
  }
}

void Allocator::startBlock(BlockId block) {
  block_ = block;
  registers_.startBlock(index(block));
  if (values_.isFrugal()) {
    values_.confineTo(block, lives_[index(block)].atEnd);
    for (const ValueId value : lives_[index(block)].atStart) {
      registers_.take(values_[value].place);
      owners_[unsigned(values_[value].place)] = value;
    }
  }
  if (block == BlockId(0)) {
    for (const Inst* const inst : function_[block].insts) {
      if (inst->is(Generic::Input)) assign(inst->result(), placeAt(namedRegisterOf(*inst), namedChannelOf(*inst)));
    }
  }
  const std::span<Inst* const> phis = phisOf(function_[block]);
  for (const Inst* const phi : phis) {
    if (const Place place = inheritedPlace(*phi); place != Place::None) assign(phi->result(), place);
  }
  for (const Inst* const phi : phis) {
    const ValueState& state = values_[phi->result()];
    if (state.place == Place::None) {
      const Place place = registers_.findPlace(state.channelMask(), Reserve::Spare);
      if (place == Place::None) throw OutOfRegisters();
      assign(phi->result(), place);
    }
    if (function_[block].loop == block) registers_.earmark(state.place, index(function_[block].loopEnd));
  }
}

Place Allocator::inheritedPlace(const Inst& phi) const {
  const ValueState& state = values_[phi.result()];
  for (const Place place : {state.wishedPlace, hintFor(phi.result())}) {
    if (isFreeFor(state, place)) return place;
  }
  for (const Operand& source : phi.sources().first(std::min(phi.sourceCount, kInheritedSources))) {
    if (source.isValue() && isFreeFor(state, values_[source].place)) return values_[source].place;
  }
  return Place::None;
}

void Allocator::endBlock() {
  if (values_.isFrugal()) {
    for (const ValueId value : lives_[index(block_)].atEnd) registers_.release(values_[value].place);
    return;
  }
  for (ValueId value = values_.firstToEnd(block_); value != ValueId::None; value = values_[value].nextToEnd) {
    registers_.release(values_[value].place);
  }
}

void Allocator::consume(std::span<const Operand> sources) {
  for (const Operand& source : sources) {
    if (!source.isValue()) continue;
    ValueState& state = values_[source];
    if (state.diesInside(block_) && --state.usesLeft == 0) registers_.release(state.place);
  }
}

void Allocator::restore(std::span<const Operand> sources) {
  for (const Operand& source : sources) {
    if (!source.isValue()) continue;
    ValueState& state = values_[source];
    if (state.diesInside(block_) && state.usesLeft++ == 0) registers_.take(state.place);
  }
}

Place Allocator::hintFor(const Operand& value) const {
  ValueId phi = values_[value].feeds;
  for (unsigned depth = 0; phi != ValueId::None && depth < kHintDepth; ++depth) {
    const ValueState& state = values_[phi];
    if (state.place != Place::None) return state.place;
    if (state.wishedPlace != Place::None) return state.wishedPlace;
    phi = state.feeds;
  }
  return Place::None;
}

bool Allocator::shouldWait(const Operand& value) const {
  const Place hint = hintFor(value);
  if (hint == Place::None || !registers_.taken().has(hint) || values_[value].sharedWrite) return false;
  const ValueId owner = owners_[unsigned(hint)];
  return owner != ValueId::None && values_[owner].diesInside(block_);
}

Place Allocator::choose(const Operand& value, unsigned channels, unsigned bestChannels) const {
  const ValueState& state = values_[value];
  channels &= state.channelMask();
  if (!channels) return Place::None;
  if (state.place != Place::None) return state.place;
  if (state.sharedWrite) {
    const unsigned number = registers_.findRegister(dataChannelsOf(*state.sharedWrite), 0, Reserve::Use);
    return number < kRegisters ? placeAt(number, state.channel) : Place::None;
  }
  // A later group is cheaper than a move.
  if (const Place hint = hintFor(value); isFreeFor(state, hint))
    return channels >> channelOf(hint) & 1 ? hint : Place::None;
  bestChannels &= channels;
  const Reserve reserve = state.isBound() ? Reserve::Use : Reserve::Spare;
  const Place best = bestChannels ? registers_.findPlace(bestChannels, reserve) : Place::None;
  return best != Place::None ? best : registers_.findPlace(channels, reserve);
}

void Allocator::assign(const Operand& value, Place place) {
  const ValueState& state = values_[value];
  if (state.place != Place::None) return;
  if (!state.sharedWrite) return occupy(value, place);
  for (const Operand& member : state.sharedWrite->sources().subspan(1)) {
    if (member.isValue()) occupy(member, placeAt(registerOf(place), values_[member].channel));
  }
}

void Allocator::occupy(const Operand& value, Place place) {
  ValueState& state = values_[value];
  state.place = place;
  registers_.take(place);
  owners_[unsigned(place)] = value.value();
  if (state.feeds == ValueId::None) return;
  ValueState& phi = values_[state.feeds];
  if (phi.place != Place::None || phi.wishedPlace != Place::None) return;
  phi.wishedPlace = place;
  registers_.earmark(place, index(phi.home));
}

bool Allocator::assignTogether(std::span<const Operand> results) {
  unsigned count = 0, boundChannels = 0;
  Operand some;
  for (const Operand& result : results) {
    if (!result.isValue()) continue;
    ++count;
    some = result;
    if (values_[result].isBound()) boundChannels |= values_[result].channelMask();
  }
  if (count == 0) return true;
  if (count == 1 || values_[some].sharedWrite) {
    const Place place = choose(some, kAllChannels, kAllChannels);
    if (place != Place::None) assign(some, place);
    return place != Place::None;
  }
  const unsigned number = registers_.findRegister(boundChannels, count, Reserve::Spare);
  if (number == kRegisters) return false;
  unsigned spareChannels = 0;
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    spareChannels |= unsigned{!registers_.taken().has(placeAt(number, channel))} << channel;
  }
  spareChannels &= ~boundChannels;
  for (const Operand& result : results) {
    if (!result.isValue()) continue;
    unsigned channel = values_[result].channel;
    if (channel == ValueState::kAnyChannel) channel = unsigned(std::countr_zero(spareChannels));
    spareChannels &= ~(1U << channel);
    occupy(result, placeAt(number, channel));
  }
  return true;
}
}  // namespace swell::r600
