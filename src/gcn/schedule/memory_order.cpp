#include "gcn/schedule/memory_order.h"

#include <algorithm>

#include "isa/op_info.h"

namespace swell {
namespace {
constexpr size_t kMostStoresSearched = 24, kMostLoadsSearched = 48;
constexpr unsigned kGlobal = 1, kLds = 2, kPrivate = 4;

unsigned memoriesOf(const Inst& inst) {
  const OpInfo& row = info(inst.op());
  const AddressSpace space = inst.memory.space;
  if (row.unit == Unit::Lds) return kLds;
  if (row.format == Format::Scratch || space == AddressSpace::Private) return kPrivate;
  return row.format == Format::Flat && space == AddressSpace::Flat ? kGlobal | kLds | kPrivate : kGlobal;
}

bool isInvariant(const MemoryAccess& access) {
  return access.isInvariant || access.space == AddressSpace::Constant || access.space == AddressSpace::Constant32;
}

struct ByteRange {
  int64_t start, end;
};

ByteRange rangeOf(const Inst& inst, const OpInfo& row) {
  if (!row.has(Trait::TwoAddresses)) return {inst.mods.offset, int64_t{inst.mods.offset} + row.memoryBytes};
  const int64_t stride = int64_t{row.memoryBytes} * (row.has(Trait::Stride64) ? 64 : 1);
  const int64_t first = inst.mods.offset * stride, second = inst.mods.offset1 * stride;
  return {std::min(first, second), std::max(first, second) + row.memoryBytes};
}

/// Hardware registers do not count, since they may have changed in between.
bool haveSameBase(const Inst& one, const Inst& other, const OpInfo& row) {
  if (row.has(Trait::ReadsM0) || one.mods.offen != other.mods.offen || one.mods.idxen != other.mods.idxen) return false;
  const unsigned addressSources = row.isBuffer() ? 3 : row.isFlatFamily() ? 2 : 1;
  if (one.sourceCount < addressSources || other.sourceCount < addressSources) return false;
  for (unsigned at = 0; at < addressSources; ++at)
    if (one.source(at) != other.source(at) || (one.source(at).isReg() && !one.source(at).isReg(Reg::Null)))
      return false;
  return true;
}

bool mayOverlap(const Inst* one, const Inst* other) {
  if (!one || !other) return true;
  if (one->memory.object && other->memory.object && one->memory.object != other->memory.object) return false;
  const OpInfo &oneRow = info(one->op()), &otherRow = info(other->op());
  if (oneRow.format != otherRow.format || !oneRow.memoryBytes || !otherRow.memoryBytes) return true;
  if (oneRow.format == Format::Smem || otherRow.has(Trait::ReadsM0) || !haveSameBase(*one, *other, oneRow)) return true;
  const ByteRange first = rangeOf(*one, oneRow), second = rangeOf(*other, otherRow);
  return first.start < second.end && second.start < first.end;
}
}  // namespace

void MemoryOrder::clear() {
  for (Memory& memory : memories_) {
    memory.stores.clear();
    memory.loads.clear();
  }
}

void MemoryOrder::addLoad(uint32_t node, const Inst& inst, std::vector<uint32_t>& predecessors) {
  if (isInvariant(inst.memory)) return;
  const unsigned reached = memoriesOf(inst);
  for (unsigned kind = 0; kind < std::size(memories_); ++kind) {
    if (!(reached >> kind & 1)) continue;
    Memory& memory = memories_[kind];
    memory.loads.push_back({node, &inst});
    for (size_t at = memory.stores.size(); at-- > 0;) {
      const Access& earlier = memory.stores[at];
      const bool isClear = earlier.inst && (inst.memory.isUnclobbered || !mayOverlap(earlier.inst, &inst));
      if (isClear && memory.stores.size() - at < kMostStoresSearched) continue;
      predecessors.push_back(earlier.node);
      break;
    }
  }
}

void MemoryOrder::store(Memory& memory, Access access, std::vector<uint32_t>& predecessors) {
  if (!memory.stores.empty()) predecessors.push_back(memory.stores.back().node);
  memory.stores.push_back(access);
  const bool searches = memory.loads.size() <= kMostLoadsSearched;
  std::erase_if(memory.loads, [&](const Access& load) {
    if (searches && !mayOverlap(load.inst, access.inst)) return false;
    predecessors.push_back(load.node);
    return true;
  });
}

void MemoryOrder::addStore(uint32_t node, const Inst& inst, std::vector<uint32_t>& predecessors) {
  const unsigned reached = memoriesOf(inst);
  for (unsigned kind = 0; kind < std::size(memories_); ++kind)
    if (reached >> kind & 1) store(memories_[kind], {node, &inst}, predecessors);
}

void MemoryOrder::addFence(uint32_t node, std::vector<uint32_t>& predecessors) {
  for (Memory& memory : memories_) store(memory, {node, nullptr}, predecessors);
}
}  // namespace swell
