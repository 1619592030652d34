#include "analysis/memory_order.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/generic_access.h"
#include "ir/generic_traits.h"
#include "ir/intrinsics.h"
#include "isa/op_info.h"
#include "isa/r600/opcodes.h"

namespace swell {
namespace {
using enum MemoryUse::Kind;

constexpr uint8_t bit(Memory memory) { return 1U << unsigned(memory); }
constexpr uint8_t kAllMemories = bit(Memory::Global) | bit(Memory::Lds) | bit(Memory::Private);

uint8_t memoriesOf(AddressSpace space) {
  switch (space) {
    case AddressSpace::Flat: return kAllMemories;
    case AddressSpace::Local:
    case AddressSpace::Region: return bit(Memory::Lds);
    case AddressSpace::Private: return bit(Memory::Private);
    default: return bit(Memory::Global);
  }
}

/// MIR from elsewhere may name no address space, so the instruction's own kind counts first.
uint8_t memoriesOfHardware(const Inst& inst, const OpInfo& row) {
  if (row.unit == Unit::Lds) return bit(Memory::Lds);
  if (row.format == Format::Scratch || inst.memory.space == AddressSpace::Private) return bit(Memory::Private);
  return row.format == Format::Flat && inst.memory.space == AddressSpace::Flat ? kAllMemories : bit(Memory::Global);
}

constexpr MemoryUse kBarrier = MemoryUse::barrier();

bool isOrdered(const MemoryAccess& access) { return access.isVolatile || access.ordering != Ordering::NotAtomic; }

MemoryUse ofOrdered(const MemoryAccess& access) {
  MemoryUse use = kBarrier;
  use.isOnlyVolatile = access.ordering == Ordering::NotAtomic;
  return use;
}

MemoryUse reading(const MemoryAccess& access, uint8_t memories) {
  if (isOrdered(access)) return ofOrdered(access);
  const bool isConstant =
      access.isInvariant || access.space == AddressSpace::Constant || access.space == AddressSpace::Constant32;
  return {isConstant ? ConstantRead : Read, memories, access.object, access.isUnclobbered};
}

MemoryUse writing(const MemoryAccess& access, uint8_t memories) {
  return isOrdered(access) ? ofOrdered(access) : MemoryUse{Write, memories, access.object};
}

bool isPlainStore(const Inst& inst) {
  if (inst.is(Generic::Store)) return true;
  return inst.is(Generic::Intrinsic) &&
         (intrinsicOf(inst) == Intrinsic::BufferStore || intrinsicOf(inst) == Intrinsic::ImageStore);
}

MemoryUse ofGeneric(const Inst& inst) {
  if (familyOf(inst) == GenericFamily::Terminator) return {};
  if (isPlainStore(inst)) return writing(inst.memory, memoriesOf(inst.memory.space));
  if (inst.is(Generic::Load)) return reading(inst.memory, memoriesOf(inst.memory.space));
  if (inst.is(Generic::Intrinsic) && intrinsicOf(inst) == Intrinsic::StartLifetime)
    return {Write, bit(Memory::Private)};
  const unsigned traits = traitsOf(inst);
  if (traits & (GenericTrait::SideEffects | GenericTrait::Stores)) return kBarrier;
  return traits & GenericTrait::Loads ? reading(inst.memory, memoriesOf(inst.memory.space)) : MemoryUse{};
}

MemoryUse ofMachine(const Inst& inst) {
  const uint32_t effects = effectsOf(inst);
  if (effects & (Effect::SideEffects | Effect::Call)) return kBarrier;
  if (!(effects & (Effect::Loads | Effect::Stores))) return {};
  if (!inst.isHardware()) return kBarrier;
  const OpInfo& row = info(inst.op());
  // A load into LDS reaches two memories, at two addresses.
  if (row.has(Trait::LoadsToLds) || inst.mods.lds || inst.mods.gds) return kBarrier;
  const uint8_t memories = memoriesOfHardware(inst, row);
  return effects & Effect::Stores ? writing(inst.memory, memories) : reading(inst.memory, memories);
}

MemoryUse ofR600(const Inst& inst) {
  const auto op = static_cast<R600Op>(inst.opcode.number);
  switch (op) {
    case R600Op::Fetch: return reading(inst.memory, bit(Memory::Global));
    case R600Op::RatWrite: return writing(inst.memory, bit(Memory::Global));
    case R600Op::FrameRead: return {Read, bit(Memory::Private)};
    case R600Op::FrameWrite: return {Write, bit(Memory::Private)};
    case R600Op::GroupBarrier:
    case R600Op::Nop: return kBarrier;  // what a fence becomes
    default: break;
  }
  if (!r600::isAlu(op) || r600::info(op).format != r600::AluFormat::Lds) return {};
  return inst.resultCount ? reading(inst.memory, bit(Memory::Lds)) : writing(inst.memory, bit(Memory::Lds));
}

struct ByteRange {
  int64_t start, end;

  bool meets(const ByteRange& other) const { return start < other.end && other.start < end; }
};

ByteRange rangeOfHardware(const Inst& inst, const OpInfo& row) {
  if (!row.has(Trait::TwoAddresses)) return {inst.mods.offset, int64_t{inst.mods.offset} + row.memoryBytes};
  const int64_t stride = int64_t{row.memoryBytes} * (row.has(Trait::Stride64) ? 64 : 1);
  const int64_t first = inst.mods.offset * stride, second = inst.mods.offset1 * stride;
  return {std::min(first, second), std::max(first, second) + row.memoryBytes};
}

/// Hardware registers do not count, since they may have changed in between.
bool haveSameBase(const Inst& one, const Inst& other, const OpInfo& row) {
  if (one.mods.offen != other.mods.offen || one.mods.idxen != other.mods.idxen) return false;
  unsigned addressSources = 1;
  if (row.isFlatFamily()) addressSources = 2;
  if (row.isBuffer()) addressSources = 3;
  if (one.sourceCount < addressSources || other.sourceCount < addressSources) return false;
  for (unsigned at = 0; at < addressSources; ++at)
    if (one.source(at) != other.source(at) || (one.source(at).isReg() && !one.source(at).isReg(Reg::Null)))
      return false;
  return true;
}

bool hardwareLiesApart(const Inst& one, const Inst& other) {
  const OpInfo &oneRow = info(one.op()), &otherRow = info(other.op());
  if (oneRow.format != otherRow.format || oneRow.format == Format::Smem) return false;
  if (!oneRow.memoryBytes || !otherRow.memoryBytes) return false;
  if (oneRow.has(Trait::ReadsM0) || otherRow.has(Trait::ReadsM0) || !haveSameBase(one, other, oneRow)) return false;
  return !rangeOfHardware(one, oneRow).meets(rangeOfHardware(other, otherRow));
}

bool genericLiesApart(const Inst& one, const Inst& other) {
  const PlainAddress first = plainAddressOf(one), second = plainAddressOf(other);
  const auto isFrame = [](const Operand& base) { return base.kind == Operand::Kind::Frame; };
  if (isFrame(first.base) && isFrame(second.base) && first.base.id() != second.base.id()) return true;
  if (first.base.isUndef() || !(first.base == second.base) || one.memory.space != other.memory.space) return false;
  const ByteRange oneRange{first.offsetBytes, first.offsetBytes + bytesMovedBy(one)};
  return !oneRange.meets({second.offsetBytes, second.offsetBytes + bytesMovedBy(other)});
}

bool isLoadOrStore(const Inst& inst) { return inst.is(Generic::Load) || inst.is(Generic::Store); }
}  // namespace

MemoryUse memoryUseOf(const Inst& inst) {
  if (inst.isGeneric()) return ofGeneric(inst);
  return inst.isHardware() || inst.isPseudo() ? ofMachine(inst) : ofR600(inst);
}

bool mustFollow(const MemoryUse& earlier, const MemoryUse& later) {
  if (earlier.is(None) || later.is(None) || earlier.is(ConstantRead) || later.is(ConstantRead)) return false;
  if (earlier.isOnlyVolatile && later.isUnclobbered) return false;
  if (earlier.is(Barrier) || later.is(Barrier)) return true;
  if (later.is(Read) && (earlier.is(Read) || later.isUnclobbered)) return false;
  if (earlier.object && later.object && earlier.object != later.object) return false;
  return earlier.memories & later.memories;
}

bool liePlainlyApart(const Inst& one, const Inst& other) {
  if (one.isHardware() && other.isHardware()) return hardwareLiesApart(one, other);
  return isLoadOrStore(one) && isLoadOrStore(other) && genericLiesApart(one, other);
}

void ChangedMemory::addObjects(uint8_t memories, uint8_t object) {
  for (const Memory memory : kMemories)
    if (memories & bit(memory)) objects_[unsigned(memory)] |= object ? uint64_t{1} << object % 64 : ~uint64_t{0};
}

void ChangedMemory::add(const MemoryUse& use) {
  if (use.is(Write) || use.is(Barrier)) addObjects(use.memories, use.object);
}

void ChangedMemory::addStoresOf(const Inst& inst) {
  if (!inst.is(Generic::Fence) && mayStore(inst)) addObjects(memoriesOf(inst.memory.space), inst.memory.object);
}

void ChangedMemory::add(const ChangedMemory& other) {
  for (const Memory memory : kMemories) objects_[unsigned(memory)] |= other.objects_[unsigned(memory)];
}

ChangedMemory ChangedMemory::everything() {
  ChangedMemory all;
  all.add(kBarrier);
  return all;
}

bool ChangedMemory::mayAffect(const MemoryUse& read) const {
  if (read.is(None) || read.is(ConstantRead)) return false;
  ChangedMemory needed;
  needed.addObjects(read.memories, read.object);
  return std::ranges::any_of(
      kMemories, [&](Memory memory) { return objects_[unsigned(memory)] & needed.objects_[unsigned(memory)]; });
}

Synchronisation synchronisationOf(const Inst& inst) {
  if (inst.is(Generic::Call) || (inst.is(Pseudo::InlineAsm) && mayStore(inst)))
    return {.releases = true, .acquires = true, .leavesWorkgroup = true};
  if (inst.is(Generic::Intrinsic)) {
    // Front ends put fences round a barrier, but hand-written code often trusts the barrier alone.
    switch (intrinsicOf(inst)) {
      case Intrinsic::Barrier: return {.releases = true, .acquires = true};
      case Intrinsic::BarrierSignal:
      case Intrinsic::BarrierSignalIsFirst: return {.releases = true};
      case Intrinsic::BarrierWait: return {.acquires = true};
      default: break;
    }
  }
  const Ordering ordering = inst.memory.ordering;
  const bool isBoth = ordering == Ordering::AcquireRelease || ordering == Ordering::Sequential;
  return {.releases = isBoth || ordering == Ordering::Release,
          .acquires = isBoth || ordering == Ordering::Acquire,
          .leavesWorkgroup = inst.memory.scope == Scope::Agent || inst.memory.scope == Scope::System};
}
}  // namespace swell
