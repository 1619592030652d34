#include "sim/memory.h"

#include <algorithm>

#include "sim/address_map.h"
#include "sim/host_pages.h"
#include "support/error.h"

namespace swell::sim {
namespace {
constexpr uint64_t kBufferAlignment = 256;
constexpr uint64_t kFourGiB = uint64_t{1} << 32;
constexpr uint64_t kHeapStart = uint64_t{1} << 45, kHeapGapBytes = uint64_t{1} << 24;
/// A retired region holds on to its addresses, so that nothing else is given them.
constexpr size_t kMostRetired = 256;
constexpr uint64_t kMostRetiredBytes = uint64_t{1} << 28;

/// Moves `next` past a stretch of addresses that starts at least one gap further on, and returns that start.
uint64_t takeAddresses(uint64_t& next, uint64_t bytes, uint64_t gap) {
  const uint64_t address = (next + 2 * gap - 1) / gap * gap;
  next = address + std::max<uint64_t>(bytes, 1);
  return address;
}

uint64_t distanceTo(const Region& region, uint64_t address) {
  if (address < region.address) return region.address - address;
  const uint64_t end = region.address + region.size;
  return address >= end ? address - end + 1 : 0;
}
}  // namespace

uint64_t Memory::gapBytes() const {
  if (addressing_ == Addressing::Host) return HostPages::kGapBytes;
  return addressing_ == Addressing::Sparse48 ? 8 * kFourGiB : uint64_t{1} << 20;
}

uint64_t Memory::place(std::span<const uint8_t> bytes, Placement placement) {
  if (addressing_ == Addressing::Host) return reinterpret_cast<uintptr_t>(bytes.data());
  const std::lock_guard lock(mutex_);
  if (placement == Placement::Heap) return kHeapStart + takeAddresses(nextInHeap_, bytes.size(), kHeapGapBytes);
  const bool isWide = addressing_ == Addressing::Sparse48;
  uint64_t skipped = 0;
  if (isWide && placement == Placement::Straddling)
    skipped = kFourGiB - std::clamp(bytes.size() / 2 & -kBufferAlignment, kBufferAlignment, kFourGiB / 2);
  const uint64_t address = takeAddresses(next_, skipped + bytes.size(), gapBytes()) + skipped;
  if (next_ >= (isWide ? kHeapStart : kFourGiB / 2))
    fail("the buffers do not fit in the device's {}-bit address space", isWide ? 48 : 32);
  return address;
}

void Memory::map(Region region) {
  auto shared = std::make_shared<const Region>(std::move(region));
  const std::lock_guard lock(mutex_);
  mapped_[shared->address] = shared;
}

uint64_t Memory::mapBuffer(std::span<uint8_t> bytes, std::string name) {
  const uint64_t address = place(bytes, Placement::Straddling);
  map({.address = address, .size = bytes.size(), .data = bytes.data(), .name = std::move(name)});
  return address;
}

void Memory::unmap(uint64_t address) {
  const std::lock_guard lock(mutex_);
  mapped_.erase(address);
}

void Memory::retire(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto node = mapped_.extract(address);
  if (!node) return;
  retiredBytes_ += retired_.emplace_back(node.mapped())->size;
  while (retired_.size() > kMostRetired || retiredBytes_ > kMostRetiredBytes) {
    retiredBytes_ -= retired_.front()->size;
    retired_.pop_front();
  }
}

void Memory::share(Region region) {
  auto shared = std::make_shared<const Region>(std::move(region));
  const std::lock_guard lock(mutex_);
  shared_.emplace(shared->address, shared);
}

bool Memory::unshare(uint64_t address, uint64_t size) {
  const std::lock_guard lock(mutex_);
  const auto [first, end] = shared_.equal_range(address);
  const auto found = std::find_if(first, end, [&](const auto& entry) { return entry.second->size == size; });
  if (found == end) return false;
  shared_.erase(found);
  return true;
}

SharedRegion Memory::find(uint64_t address, uint64_t bytes) const {
  const std::lock_guard lock(mutex_);
  if (auto before = mapped_.upper_bound(address); before != mapped_.begin())
    if (--before; before->second->holds(address, bytes)) return before->second;
  SharedRegion readOnly;
  for (auto before = shared_.upper_bound(address); before != shared_.begin();) {
    const SharedRegion& region = (--before)->second;
    if (!region->holds(address, bytes)) continue;
    if (region->isWritable) return region;
    readOnly = region;
  }
  return readOnly;
}

SharedRegion Memory::findOverlap(uint64_t address, uint64_t bytes) const {
  const std::lock_guard lock(mutex_);
  auto last = mapped_.lower_bound(address + bytes);
  if (last == mapped_.begin()) return nullptr;
  const SharedRegion& region = (--last)->second;
  return address < region->address + region->size ? region : nullptr;
}

const Region* Memory::nearestTo(uint64_t address) const {
  const Region* nearest = nullptr;
  uint64_t least = gapBytes() / 2;
  const auto consider = [&](const Region& region) {
    if (distanceTo(region, address) > least) return;  // of two that are as near, the later has the better name
    least = distanceTo(region, address);
    nearest = &region;
  };
  for (const auto& entry : mapped_) consider(*entry.second);
  for (const auto& entry : shared_) consider(*entry.second);
  return nearest;
}

std::string Memory::explain(uint64_t address, uint64_t bytes, bool isWrite) const {
  const std::string access =
      format("{} {} byte{} at 0x{:x}", isWrite ? "writes" : "reads", bytes, bytes == 1 ? "" : "s", address);
  const std::lock_guard lock(mutex_);
  for (const SharedRegion& freed : retired_)
    if (freed->holds(address, 1))
      return format("{}, at offset {} of {}, which had {} bytes and has been freed", access, address - freed->address,
                    freed->name, freed->size);
  const Region* const nearest = nearestTo(address);
  if (!nearest) return access + (address < 65536 ? ", through a null pointer" : ", outside every buffer");
  if (nearest->holds(address, bytes)) return format("{}, in {}, which is read-only", access, nearest->name);
  return format("{}, out of bounds at offset {} of {}, which has {} bytes", access,
                static_cast<int64_t>(address - nearest->address), nearest->name, nearest->size);
}

const Region* MemoryView::search(uint64_t address, uint64_t bytes) {
  const auto after = std::ranges::upper_bound(reached_, address, {}, &Entry::address);
  if (after != reached_.begin() && after[-1].region->holds(address, bytes)) return after[-1].region.get();
  if (address >= kLdsAperture) return nullptr;
  const SharedRegion region = memory_.find(address, bytes);
  // One that overlaps another may have been reached before.
  if (region && std::ranges::find(reached_, region, &Entry::region) == reached_.end())
    reached_.insert(std::ranges::upper_bound(reached_, region->address, {}, &Entry::address),
                    {region->address, region, chooseModelledShift(*region)});
  return region.get();
}

/// Regions are laid out in the order in which they are reached, each aligned as a GPU's allocator would have it.
uint64_t MemoryView::chooseModelledShift(const Region& region) const {
  constexpr uint64_t kSpacingBytes = 16 * kFourGiB;
  if (memory_.addressing() != Addressing::Host) return 0;
  for (const Entry& entry : reached_)
    if (entry.region->holds(region.address, 1) || region.holds(entry.address, 1)) return entry.modelledShift;
  return (reached_.size() + 1) * kSpacingBytes - region.address;
}

uint64_t MemoryView::modelledShiftOf(const Region& region) const {
  auto entry = std::ranges::lower_bound(reached_, region.address, {}, &Entry::address);
  while (entry->region.get() != &region) ++entry;
  return entry->modelledShift;
}

const Region* MemoryView::findByHostAddress(const uint8_t* place) const {
  for (const Entry& entry : reached_)
    if (std::bit_cast<uintptr_t>(place) - std::bit_cast<uintptr_t>(entry.region->data) < entry.region->size)
      return entry.region.get();
  return nullptr;
}

std::string MemoryView::refuse(uint64_t address, uint64_t bytes, bool isWrite) {
  refusedAddress_ = address;
  return memory_.explain(address, bytes, isWrite);
}

Record::Record(Memory& memory, size_t size, Access access, std::string name, Placement placement) : memory_(memory) {
  struct alignas(kBufferAlignment) Unit {
    uint8_t bytes[kBufferAlignment];
  };
  // The spare unit keeps an overrun from reaching the next record.
  std::shared_ptr<Unit[]> owner(new Unit[size / sizeof(Unit) + 2]);
  bytes_ = {reinterpret_cast<uint8_t*>(owner.get()), size};
  address_ = memory.place(bytes_, placement);
  memory.map({address_, size, bytes_.data(), access == Access::Writable, std::move(name), std::move(owner)});
}
}  // namespace swell::sim
