// A table gives the last access to each place. If that dominates a load, a search backwards from the load to it asks of
// each writer on the way whether the load could come before it.
#include "opt/propagate/available_memory.h"

#include <utility>

#include "ir/generic_access.h"

namespace swell {
namespace {
/// Of the blocks and writers that a search looks at.
constexpr unsigned kMostSteps = 96;
constexpr unsigned kMostDwords = 4;

bool isPlain(const Inst& access) {
  const MemoryUse use = memoryUseOf(access);
  return (use.is(MemoryUse::Kind::Read) || use.is(MemoryUse::Kind::Write)) && !access.source(0).isUndef() &&
         bytesMovedBy(access) <= 4 * kMostDwords;
}
}  // namespace

AvailableMemory::AvailableMemory(Function& function, const Dominators& dominators)
    : function_(function), dominators_(dominators), probe_(function.allocate(Generic::Load, 1, 1)) {
  firstWriter_.reserve(function.blockCount() + 1);
  for (const Block& block : function.blocks) {
    firstWriter_.push_back(uint32_t(writers_.size()));
    for (const Inst* const inst : block.insts) {
      if (isArithmetic(*inst) || inst->is(Pseudo::Phi) || inst->is(Pseudo::Pack) || inst->is(Pseudo::Copy)) continue;
      const MemoryUse use = memoryUseOf(*inst);
      if (use.is(MemoryUse::Kind::Write) || use.is(MemoryUse::Kind::Barrier)) writers_.push_back({inst, use});
    }
  }
  firstWriter_.push_back(uint32_t(writers_.size()));
}

void AvailableMemory::enter(BlockId block) {
  block_ = block;
  next_ = firstWriter_[index(block)];
}

AvailableMemory::Place AvailableMemory::placeOf(const Inst& access, unsigned dword) {
  const PlainAddress address = plainAddressOf(access);
  return {address.base, address.offsetBytes + 4 * dword, uint8_t(std::min(bytesMovedBy(access), 4U)),
          access.memory.space == AddressSpace::Private};
}

uint32_t& AvailableMemory::slotFor(const Place& place) {
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  const uint64_t hash =
      ((place.base.bits + place.base.first) * kMultiplier + uint64_t(place.offsetBytes)) * kMultiplier;
  for (size_t at = hash >> 32;; ++at) {
    uint32_t& slot = table_[at & (table_.size() - 1)];
    if (!slot || entries_[slot - 1].place == place) return slot;
  }
}

void AvailableMemory::growTable() {
  table_.assign(std::max<size_t>(64, 4 * table_.size()), 0);
  for (uint32_t at = 0; at < entries_.size(); ++at) slotFor(entries_[at].place) = at + 1;
}

void AvailableMemory::remember(const Inst& access, BlockId block) {
  if (!isPlain(access)) return;
  const bool isStore = access.is(Generic::Store);
  const Operand& data = isStore ? access.source(1) : access.result();
  for (unsigned dword = 0; 4 * dword < bytesMovedBy(access); ++dword) {
    if (2 * entries_.size() >= table_.size()) growTable();
    const Place place = placeOf(access, dword);
    uint32_t& slot = slotFor(place);
    if (!slot) slot = uint32_t((entries_.emplace_back(), entries_.size()));
    entries_[slot - 1] = {place, data.part(dword), block, next_, isStore && !place.isPrivate};
  }
}

bool AvailableMemory::survives(const Entry& entry, const Inst& load, unsigned dword) {
  probe_->type = load.type;
  probe_->memory = load.memory;
  probe_->mods.offset = load.mods.offset + int32_t(4 * dword);
  probe_->result() = Operand::undef(1);
  probe_->source(0) = load.source(0);
  const MemoryUse use = memoryUseOf(*probe_);
  unsigned steps = 0;
  const auto crosses = [&](uint32_t first, uint32_t end) {
    if ((steps += 1 + end - first) > kMostSteps) return false;
    while (first < end && mayChangePlaces(*writers_[end - 1].inst, writers_[end - 1].use, *probe_, use)) --end;
    return first == end;
  };
  if (entry.block == block_) return crosses(entry.nextWriter, next_);
  if (!dominators_.dominates(entry.block, block_) || !crosses(firstWriter_[index(block_)], next_)) return false;

  lastSearch_.resize(function_.blockCount());
  ++search_;
  SmallVector<BlockId, 16> pending = {block_};
  while (!pending.empty()) {
    const BlockList& preds = function_[pending.back()].preds;
    pending.pop_back();
    if (preds.size() > kMostSteps) return false;
    for (const BlockId pred : preds) {
      if (std::exchange(lastSearch_[index(pred)], search_) == search_) continue;
      const uint32_t first = pred == entry.block ? entry.nextWriter : firstWriter_[index(pred)];
      if (!crosses(first, firstWriter_[index(pred) + 1])) return false;
      if (pred != entry.block) pending.push_back(pred);
    }
  }
  return true;
}

Operand AvailableMemory::valueOf(GenericBuilder& builder, const Inst& load) {
  if (entries_.empty() || !isPlain(load)) return {};
  SmallVector<uint32_t, kMostDwords> found;
  for (unsigned dword = 0; dword < load.result().dwords; ++dword) {
    const uint32_t slot = slotFor(placeOf(load, dword));
    if (!slot || !survives(entries_[slot - 1], load, dword)) return {};
    found.push_back(slot - 1);
  }
  OperandList dwords;
  for (const uint32_t at : found) {
    const Operand value = resolve(function_, entries_[at].value);
    dwords.push_back(entries_[at].needsFreeze ? builder.freeze(value) : value);
  }
  if (!isNarrowAccess(load)) return builder.pack(dwords);
  return builder.extendInPlace(dwords[0], 8 * bytesMovedBy(load), signedIf(isSignedLoad(load)));
}
}  // namespace swell
