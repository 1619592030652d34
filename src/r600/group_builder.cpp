// A group reads its registers in three cycles, and in each cycle one register for each channel. An instruction's *bank
// swizzle* says which of its sources is read in which cycle. To add an instruction, its sources are first turned into
// PV or PS where the group before has just computed them, since those need no port. Then each swizzle is tried against
// the ports as they are. If none fits, a bounded search tries other swizzles for the whole group.
#include "r600/group_builder.h"

#include <algorithm>

#include "r600/operands.h"
#include "r600/value_table.h"

namespace swell::r600 {
namespace {
/// Forwarding stops for one group after this many words, so that a clause can end there. A run that must stay together
/// is then at most three groups longer, and leaves room in its clause for predicated arms.
constexpr unsigned kLongestForwardedRun = 40;
constexpr unsigned kSwizzleTries = 48;
constexpr uint32_t kSign = 0x80000000;

uint16_t selectFor(uint32_t bits) {
  switch (bits) {
    case 0: return Select::Zero;
    case 1: return Select::OneInt;
    case 0xffffffff: return Select::MinusOneInt;
    case 0x3f800000: return Select::One;
    case 0x3f000000: return Select::Half;
    default: return Select::Literal;
  }
}

uint16_t keyOf(const Source& source) { return uint16_t(1 + 2 * source.select + source.isRelative); }

unsigned swizzleCountOf(const AluInst& inst, unsigned slot) {
  if (slot == kTransSlot) return kTransSwizzles;
  return info(inst.op).format == AluFormat::Lds ? 1 : kVectorSwizzles;
}
}  // namespace

void Candidate::setConstant(unsigned at, uint32_t bits) {
  const uint16_t ofNegation = selectFor(bits ^ kSign);
  const bool negates = info(inst.op).has(AluInfo::Float) && (ofNegation == Select::One || ofNegation == Select::Half);
  inst.sources[at] = {.select = negates ? ofNegation : selectFor(bits), .negates = negates};
  literals[at] = {bits};
}

void Candidate::setSource(unsigned at, const Operand& operand, const ValueTable& values) {
  Source& source = inst.sources[at];
  if (operand.isValue()) {
    setSource(at, values[operand].place);
  } else if (operand.isConstant()) {
    return setConstant(at, uint32_t(operand.bits));
  } else if (isArgumentDword(operand)) {
    const unsigned position = positionOfArgumentDword(operand);
    source = {.select = uint16_t(Select::Cache0 + position / kChannels), .channel = uint8_t(position % kChannels)};
  } else {
    SWELL_CHECK(operand.kind == Operand::Kind::Symbol);
    source = {.select = Select::Literal};
    literals[at] = {uint32_t(operand.addend()), operand.symbol()};
  }
  source.negates = operand.mods & OperandMod::Neg;
  source.isAbsolute = operand.mods & OperandMod::Abs;
}

Place placeOf(const Source& source) {
  return source.isRegister() && !source.isRelative ? placeAt(source.select, source.channel) : Place::None;
}

Place resultPlaceOf(const AluInst& inst) {
  return inst.writes && !inst.isResultRelative ? placeAt(inst.resultRegister, inst.resultChannel) : Place::None;
}

bool GroupBuilder::Ports::claim(const AluInst& inst, unsigned slot, unsigned swizzle) {
  const unsigned count = info(inst.op).sourceCount;
  const uint8_t* const cycles = slot == kTransSlot ? kTransReadCycles[swizzle] : kVectorReadCycles[swizzle];
  // The t slot reads its constants in the first cycles.
  unsigned firstCycle = 0;
  for (unsigned at = 0; slot == kTransSlot && at < count; ++at) firstCycle += inst.sources[at].isConstant();
  if (firstCycle == 3) return false;
  for (unsigned at = 0; at < count; ++at) {
    const Source& source = inst.sources[at];
    if (source.isConstant()) continue;
    if (cycles[at] < firstCycle) return false;
    if (!source.isRegister()) continue;
    uint16_t& key = keys[cycles[at]][source.channel];
    if (key && key != keyOf(source)) return false;
    key = keyOf(source);
  }
  return true;
}

bool GroupBuilder::ConstantPairs::claim(const Source& source) {
  const auto wanted = uint16_t(2 * source.select + source.channel / 2);
  for (uint16_t& key : keys) {
    if (!key) key = wanted;
    if (key == wanted) return true;
  }
  return false;
}

GroupBuilder::GroupBuilder(PackedGroup& filled, const PackedGroup* previous) : packed_(filled) {
  for (unsigned slot = 0; filled.group.usedSlots >> slot; ++slot) {
    if (!filled.group.uses(slot)) continue;
    const AluInst& inst = filled.group.slots[slot];
    ports_.claim(inst, slot, inst.bankSwizzle);
    for (const Source& source : inst.sources) {
      if (source.isCached()) pairs_.claim(source);
    }
  }
  if (!previous) return;
  wordsIfBound_ = uint8_t(previous->wordsBefore + previous->group.words());
  if (wordsIfBound_ > kLongestForwardedRun) return;
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    const AluInst& inst = previous->group.slots[slot];
    if (previous->group.uses(slot) && inst.op != R600Op::Dot4) previousResults_[slot] = resultPlaceOf(inst);
  }
}

bool GroupBuilder::forward(Source& source) const {
  const Place place = placeOf(source);
  if (place == Place::None) return false;
  if (place == previousResults_[kTransSlot]) {
    source.select = Select::PreviousScalar;
    source.channel = 0;
  } else if (place == previousResults_[source.channel]) {
    source.select = Select::PreviousVector;
  }
  return source.isForwarded();
}

bool GroupBuilder::tryAdd(Candidate candidate) {
  AluInst& inst = candidate.inst;
  const AluInfo& row = info(inst.op);
  Group& group = packed_.group;
  if (!(channelsFor(row.unit) >> inst.resultChannel & 1)) return false;
  const unsigned slot = row.unit == Unit::Trans || group.uses(inst.resultChannel) ? kTransSlot : inst.resultChannel;

  ConstantPairs pairs = pairs_;
  unsigned literalCount = group.literalCount, cacheWindows = 0;
  Literal literals[kMaxLiterals];
  for (unsigned at = 0; at < literalCount; ++at) literals[at] = {group.literals[at], packed_.literalSymbols[at]};
  bool isForwarded = false;
  for (unsigned at = 0; at < row.sourceCount; ++at) {
    Source& source = inst.sources[at];
    isForwarded |= forward(source);
    if (source.isCached()) {
      if (!pairs.claim(source)) return false;
      cacheWindows |= source.select < Select::Cache1 ? 1 : 2;
    } else if (source.select == Select::Literal) {
      const auto position = unsigned(std::find(literals, literals + literalCount, candidate.literals[at]) - literals);
      if (position == kMaxLiterals) return false;
      if (position == literalCount) literals[literalCount++] = candidate.literals[at];
      source.channel = uint8_t(position);
    }
  }

  group.slots[slot] = inst;
  group.usedSlots ^= uint8_t(1U << slot);
  if (!findSwizzles(slot)) {
    group.usedSlots ^= uint8_t(1U << slot);
    return false;
  }
  pairs_ = pairs;
  for (; group.literalCount < literalCount; ++group.literalCount) {
    group.literals[group.literalCount] = literals[group.literalCount].bits;
    packed_.literalSymbols[group.literalCount] = literals[group.literalCount].symbol;
  }
  packed_.cacheWindows |= uint8_t(cacheWindows);
  if (isForwarded) bindToPrevious();
  return true;
}

/// Looks first for a swizzle of the new slot that suits the others as they are.
bool GroupBuilder::findSwizzles(unsigned slot) {
  AluInst& inst = packed_.group.slots[slot];
  for (unsigned swizzle = 0; swizzle < swizzleCountOf(inst, slot); ++swizzle) {
    Ports ports = ports_;
    if (!ports.claim(inst, slot, swizzle)) continue;
    inst.bankSwizzle = uint8_t(swizzle);
    ports_ = ports;
    return true;
  }
  unsigned triesLeft = kSwizzleTries;
  return hasEnoughPorts() && searchSwizzles(0, {}, triesLeft);
}

bool GroupBuilder::hasEnoughPorts() const {
  uint16_t keys[kChannels][3];
  unsigned counts[kChannels] = {};
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    const AluInst& inst = packed_.group.slots[slot];
    for (unsigned at = 0; packed_.group.uses(slot) && at < info(inst.op).sourceCount; ++at) {
      const Source& source = inst.sources[at];
      uint16_t* const read = keys[source.channel];
      unsigned& count = counts[source.channel];
      if (!source.isRegister() || std::find(read, read + count, keyOf(source)) != read + count) continue;
      if (count == 3) return false;
      read[count++] = keyOf(source);
    }
  }
  return true;
}

/// Sets the swizzles from `slot` on only if it succeeds.
bool GroupBuilder::searchSwizzles(unsigned slot, const Ports& ports, unsigned& triesLeft) {
  while (slot < kSlots && !packed_.group.uses(slot)) ++slot;
  if (slot == kSlots) {
    ports_ = ports;
    return true;
  }
  AluInst& inst = packed_.group.slots[slot];
  for (unsigned swizzle = 0; swizzle < swizzleCountOf(inst, slot) && triesLeft; ++swizzle) {
    --triesLeft;
    Ports extended = ports;
    if (!extended.claim(inst, slot, swizzle) || !searchSwizzles(slot + 1, extended, triesLeft)) continue;
    inst.bankSwizzle = uint8_t(swizzle);
    return true;
  }
  return false;
}
}  // namespace swell::r600
