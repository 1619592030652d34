#include "sim/device.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "sim/address_map.h"
#include "sim/host_pages.h"

namespace swell::sim {
namespace {
/// What ROCm's runtime gives the device library.
constexpr size_t kHeapStateBytes = 128 << 10;

/// The start of AMD's queue object, where gfx803 finds the apertures.
struct QueueHeader {
  uint32_t unused[16] = {};
  uint32_t ldsApertureHigh = kLdsAperture >> 32, scratchApertureHigh = kScratchAperture >> 32;
  uint32_t rest[46] = {};
};
}  // namespace

uint64_t Device::allocate(uint64_t size, uint64_t alignment, std::string name) {
  const auto pages = std::make_shared<HostPages>(size, alignment);
  const uint64_t address = memory_.place(pages->bytes(), Placement::Heap);
  memory_.map(
      {.address = address, .size = size, .data = pages->bytes().data(), .name = std::move(name), .owner = pages});
  const std::lock_guard lock(mutex_);
  allocations_.emplace(address, pages);
  return address;
}

bool Device::free(uint64_t address) {
  std::unique_lock lock(mutex_);
  const auto allocation = allocations_.extract(address);
  lock.unlock();
  if (!allocation) return false;
  memory_.retire(address);
  allocation.mapped()->discard();
  return true;
}

uint64_t Device::queueAddress() {
  const std::lock_guard lock(mutex_);
  if (!queue_) {
    const QueueHeader header;
    queue_.emplace(memory_, sizeof header, Record::Access::ReadOnly, "the queue");
    std::memcpy(queue_->bytes().data(), &header, sizeof header);
  }
  return queue_->address();
}

uint64_t Device::heapAddress() {
  const std::lock_guard lock(mutex_);
  if (!heap_) {
    heap_.emplace(memory_, kHeapStateBytes, Record::Access::Writable, "the state of the heap", Placement::Heap);
    std::ranges::fill(heap_->bytes(), 0);
  }
  return heap_->address();
}

uint64_t Device::now() const {
  if (clockKind_ == Clock::Counted) return clock_;
  using Ticks = std::chrono::duration<uint64_t, std::ratio<1, kHostClockHertz>>;
  return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::vector<GwsResource> Device::gws() const {
  const std::lock_guard lock(mutex_);
  return gws_;
}

void Device::keepGws(std::vector<GwsResource> resources) {
  const std::lock_guard lock(mutex_);
  gws_ = std::move(resources);
}
}  // namespace swell::sim
