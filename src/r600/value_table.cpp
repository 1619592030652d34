#include "r600/value_table.h"

#include <algorithm>
#include <utility>

#include "ir/edit_blocks.h"
#include "ir/generic.h"
#include "ir/pseudo.h"
#include "r600/operands.h"

namespace swell::r600 {
namespace {
/// A value from further back stays free, or the long-lived ones would crowd channel x.
constexpr size_t kLongestBinding = 64;

/// Selection numbers its values in the order of the code.
uint32_t firstValueOf(const Function& function) {
  for (const Block& block : function.blocks) {
    for (const Inst* const inst : block.insts) {
      for (const Operand& result : inst->results()) {
        if (result.isValue()) return result.id();
      }
    }
  }
  return function.valueCount();
}
}  // namespace

ValueTable::ValueTable(Function& function, RegisterUse use)
    : function_(function),
      isFrugal_(use == RegisterUse::Frugal),
      firstValue_(isFrugal_ ? 0 : firstValueOf(function)),
      firstToEnd_(function.blockCount(), ValueId::None) {
  const size_t count = function.valueCount() - firstValue_;
  states_.reserve(count + count / 2);
  states_.resize(count);
  for (uint32_t at = 0; at < function.blockCount(); ++at) bindChannels(BlockId(at));
  findEnds();
  linkPhis();
  for (uint32_t at = 0; at < states_.size(); ++at) {
    if (states_[at].end % 2)
      states_[at].nextToEnd = std::exchange(firstToEnd_[states_[at].end / 2], ValueId(firstValue_ + at));
  }
}

void ValueTable::bindChannels(BlockId block) {
  std::vector<Inst*>& insts = function_[block].insts;
  rewritten_.clear();
  for (Inst* const inst : insts) {
    bindSources(*inst, block);
    rewritten_.push_back(inst);
    for (unsigned at = 0; at < inst->resultCount; ++at) {
      if (!inst->result(at).isValue()) continue;
      ValueState& state = (*this)[inst->result(at)];
      state.home = block;
      state.node = uint32_t(rewritten_.size());
      if (inst->is(R600Op::Cube)) state.channel = uint8_t(at);
      if (inst->is(Generic::Input)) state.channel = uint8_t(namedChannelOf(*inst));
    }
  }
  if (rewritten_.size() != insts.size()) insts = rewritten_;
}

void ValueTable::bindSources(Inst& inst, BlockId block) {
  // With each slot's sources in its own channel, DOT4 and CUBE never run short of read ports.
  if (inst.is(R600Op::Dot4) || inst.is(R600Op::Cube)) {
    for (unsigned at = 0; at < inst.sourceCount; ++at)
      bind(inst.source(at), inst.is(R600Op::Dot4) ? at / 2 : at, nullptr, block);
  }
  if (!inst.is(R600Op::RatWrite)) return;
  const std::span<Operand> data = inst.sources().subspan(1);
  const bool isSingle = std::all_of(data.begin() + 1, data.end(), [](const Operand& source) { return source.isOff(); });
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    if (!data[channel].isOff()) bind(data[channel], channel, isSingle ? nullptr : &inst, block);
  }
  bind(inst.source(0), 0, nullptr, block);
}

void ValueTable::bind(Operand& source, unsigned channel, const Inst* sharedWrite, BlockId block) {
  if (source.isValue() && !source.mods && !sharedWrite && (*this)[source].channel == channel) return;
  if (!canBind(source, channel, sharedWrite, block)) {
    const Operand copy = function_.addValue(1, Bank::Vector);
    rewritten_.push_back(function_.create(R600Op::Mov, {copy}, {source}));
    states_.push_back({.home = block});
    source = copy;
  }
  (*this)[source].channel = uint8_t(channel);
  (*this)[source].sharedWrite = sharedWrite;
}

bool ValueTable::canBind(const Operand& source, unsigned channel, const Inst* sharedWrite, BlockId block) const {
  if (isFrugal_ || !source.isValue() || source.mods) return false;
  const ValueState& state = (*this)[source];
  const Inst& definition = *function_.definitionOf(source);
  if (state.home != block || rewritten_.size() - state.node > kLongestBinding ||
      state.channel != ValueState::kAnyChannel)
    return false;
  if (definition.is(Pseudo::Phi)) return !sharedWrite;
  // A fetch fills one register, so its results join a write's data all together or not at all.
  return std::all_of(definition.results().begin(), definition.results().end(), [&](const Operand& sibling) {
    if (!sibling.isValue()) return true;
    const ValueState& other = (*this)[sibling];
    if (!sharedWrite) return other.channel != channel;
    const std::span<const Operand> data = sharedWrite->sources().subspan(1);
    const bool isFree = other.channel == ValueState::kAnyChannel;
    return other.sharedWrite == sharedWrite || (isFree && std::find(data.begin(), data.end(), sibling) != data.end());
  });
}

void ValueTable::findEnds() {
  for (uint32_t at = 0; at < function_.blockCount(); ++at) {
    const Block& block = function_.blocks[at];
    for (const Inst* const inst : block.insts) {
      const bool isPhi = inst->is(Pseudo::Phi), isAtEnd = isPhi || inst->is(R600Op::Branch);
      for (unsigned source = 0; source < inst->sourceCount; ++source) {
        if (!inst->source(source).isValue()) continue;
        const BlockId readsIn = isPhi ? block.preds[source] : BlockId(at);
        noteUse(inst->source(source), readsIn, 2 * index(readsIn) + isAtEnd);
      }
    }
  }
}

void ValueTable::noteUse(const Operand& source, BlockId block, uint32_t end) {
  ValueState& state = (*this)[source];
  if (end < state.end) return;
  // A loop needs a value from before it in every round.
  for (BlockId loop = function_[block].loop; loop != BlockId::None && loop > state.home;
       loop = function_[loop].parentLoop) {
    end = 2 * index(function_[loop].loopEnd) + 1;
  }
  state.usesLeft = end == state.end ? state.usesLeft + 1 : 1;
  state.end = std::max(state.end, end);
}

void ValueTable::confineTo(BlockId block, std::span<const ValueId> neededAtEnd) {
  const std::span<Inst* const> body = std::span(function_[block].insts).subspan(phisOf(function_[block]).size());
  for (const bool counts : {false, true}) {
    for (const Inst* const inst : body) {
      for (const Operand& source : inst->sources()) {
        if (!source.isValue()) continue;
        ValueState& state = (*this)[source];
        state.end = 2 * index(block);
        state.usesLeft = counts ? state.usesLeft + 1 : 0;
      }
    }
  }
  for (const ValueId value : neededAtEnd) (*this)[value].end = 2 * index(block) + 1;
}

void ValueTable::traceChains(const Block& block) {
  for (const Inst* const inst : block.insts) {
    if (inst->resultCount != 1 || !inst->result().isValue()) continue;
    ValueState& state = (*this)[inst->result()];
    if (inst->is(Pseudo::Phi) && block.loop == state.home) state.continues = inst->result().value();
    if (!isAlu(opOf(*inst))) continue;
    for (const Operand& source : inst->sources()) {
      if (!source.isValue()) continue;
      const ValueState& earlier = (*this)[source];
      if (earlier.continues != ValueId::None && earlier.diesInside(state.home) && earlier.usesLeft == 1)
        state.continues = earlier.continues;
    }
  }
}

/// A sum that grows in several steps of a round stays in its phi's place throughout.
void ValueTable::steerChain(Operand last, ValueId phi) {
  while (last.value() != phi && (*this)[last].continues == phi) {
    (*this)[last].feeds = phi;
    const std::span<const Operand> sources = function_.definitionOf(last)->sources();
    last = *std::find_if(sources.begin(), sources.end(),
                         [&](const Operand& source) { return source.isValue() && (*this)[source].continues == phi; });
  }
}

void ValueTable::linkPhis() {
  for (const Block& block : function_.blocks) {
    if (block.loopDepth) traceChains(block);
  }
  for (uint32_t at = 0; at < function_.blockCount(); ++at) {
    const Block& block = function_.blocks[at];
    for (const Inst* const phi : phisOf(block)) {
      for (unsigned source = 0; source < phi->sourceCount; ++source) {
        if (!phi->source(source).isValue()) continue;
        ValueState& state = (*this)[phi->source(source)];
        // A move on a back edge runs most often, and a value that outlives the phi's birth cannot give it its place.
        const bool comesBack = index(block.preds[source]) >= at && index(state.home) >= at;
        if (comesBack || (state.feeds == ValueId::None && state.end < 2 * at)) state.feeds = phi->result().value();
        if (comesBack) steerChain(phi->source(source), phi->result().value());
      }
    }
  }
}
}  // namespace swell::r600
