#include <cstring>

#include "sim/r600/wave.h"
#include "support/error.h"

namespace swell::r600 {
namespace {
constexpr uint32_t kSign = 0x80000000, kFloatOne = 0x3f800000, kFloatHalf = 0x3f000000;
}  // namespace

void Wave::runGroup(const Group& group) {
  SourceLanes sources[kSlots];
  uint64_t lanes[kSlots] = {};
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (!group.uses(slot)) continue;
    const AluInst& inst = group.slots[slot];
    const unsigned count = info(inst.op).sourceCount;
    lanes[slot] = lanesOf(inst);
    for (unsigned at = 0; at < count; ++at) read(inst.sources[at], group, lanes[slot], sources[slot][at]);
    for (unsigned at = count; at < 3; ++at) sources[slot][at].fill(0);
  }

  Lanes results[kSlots];
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (!group.uses(slot)) continue;
    const AluInst& inst = group.slots[slot];
    const AluInfo& row = info(inst.op);
    if (row.format == AluFormat::Lds) accessLds(inst.op, sources[slot], lanes[slot]);
    if (inst.op == R600Op::GroupBarrier) state = State::AtBarrier;
    if (inst.op == R600Op::MovaInt)
      forEachLane(lanes[slot], [&](unsigned lane) { index_[lane] = sources[slot][0][lane]; });
    if (row.has(AluInfo::NoResult)) continue;
    if (row.unit != Unit::FourVector) {
      compute(inst.op, sources[slot], results[slot]);
    } else if (slot == 0) {
      computeAcrossSlots(inst.op, sources, results);
    }
    commit(inst, lanes[slot], results[slot]);
    forEachLane(lanes[slot], [&](unsigned lane) { previous_[slot][lane] = results[slot][lane]; });
  }
}

uint64_t Wave::lanesOf(const AluInst& inst) const {
  if (inst.predication == Predication::Off) return stack_.active;
  return stack_.active & (inst.predication == Predication::IfSet ? predicate_ : ~predicate_);
}

void Wave::read(const Source& source, const Group& group, uint64_t lanes, Lanes& into) {
  if (source.isRelative) {
    into.fill(0);
    forEachLane(lanes, [&](unsigned lane) { into[lane] = relativeDword(source.select, source.channel, lane); });
  } else if (source.isRegister()) {
    into = registerAt(source.select, source.channel);
  } else if (source.isForwarded()) {
    into = previous_[source.select == Select::PreviousScalar ? kTransSlot : source.channel];
  } else if (source.select == Select::LdsQueuePop) {
    into = ldsQueue_.front();
    ldsQueue_.pop_front();
  } else {
    into.fill(uniformValueOf(source, group));
  }
  if (!source.isAbsolute && !source.negates) return;
  for (uint32_t& bits : into) bits = (source.isAbsolute ? bits & ~kSign : bits) ^ (source.negates ? kSign : 0);
}

uint32_t Wave::uniformValueOf(const Source& source, const Group& group) const {
  switch (source.select) {
    case Select::WaveId: return numberOnChip_ % kWavesInEngine;
    case Select::EngineId: return numberOnChip_ / kWavesInEngine;
    case Select::Zero: return 0;
    case Select::One: return kFloatOne;
    case Select::OneInt: return 1;
    case Select::MinusOneInt: return 0xffffffff;
    case Select::Half: return kFloatHalf;
    case Select::Literal: return group.literals[source.channel];
    default: break;
  }
  const bool isSecond = source.select >= Select::Cache1;
  const size_t constant = size_t{current().inst.windows[isSecond].firstLine} * kConstantsInLine + source.select -
                          (isSecond ? Select::Cache1 : Select::Cache0);
  const size_t offset = 4 * (constant * kChannels + source.channel);
  if (offset + 4 > dispatch_.packet.arguments.size()) {
    fail("it reads byte {} of the arguments, but the launch gives only {}", offset, dispatch_.packet.arguments.size());
  }
  uint32_t dword = 0;
  std::memcpy(&dword, dispatch_.packet.arguments.data() + offset, sizeof dword);
  return dword;
}

uint32_t& Wave::relativeDword(unsigned base, unsigned channel, unsigned lane) {
  const int64_t number = int64_t{int32_t(index_[lane])} + base;
  if (number < 0 || number >= dispatch_.kernel.config.registers) {
    fail("lane {} indexes T{}, outside the {} registers that .AMDGPU.config declares", lane, number,
         dispatch_.kernel.config.registers);
  }
  return registerAt(unsigned(number), channel)[lane];
}

void Wave::commit(const AluInst& inst, uint64_t lanes, Lanes& result) {
  const AluInfo& row = info(inst.op);
  if (row.has(AluInfo::SetsPredicate)) {
    uint64_t holds = 0;
    forEachLane(lanes, [&](unsigned lane) { holds |= uint64_t{result[lane] & 1} << lane; });
    if (inst.updatesPredicate) predicate_ = (predicate_ & ~lanes) | holds;
    if (inst.updatesExec) activeAfterClause_ = (activeAfterClause_ & ~lanes) | holds;
    // Its own result is 0.0 where it holds, and 1.0 elsewhere.
    for (uint32_t& bits : result) bits = bits ? 0 : kFloatOne;
  }
  applyOutputModifiers(inst, result);
  if (!inst.writes) return;
  if (inst.isResultRelative) {
    forEachLane(lanes,
                [&](unsigned lane) { relativeDword(inst.resultRegister, inst.resultChannel, lane) = result[lane]; });
  } else {
    Lanes& place = registerAt(inst.resultRegister, inst.resultChannel);
    forEachLane(lanes, [&](unsigned lane) { place[lane] = result[lane]; });
  }
}
}  // namespace swell::r600
