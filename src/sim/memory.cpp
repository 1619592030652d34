#include "sim/memory.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace swell::sim {
namespace {
constexpr uint64_t kBufferAlignment = 256;
constexpr uint64_t kFourGiB = uint64_t{1} << 32;

uint64_t gapFor(unsigned addressBits) { return addressBits > 32 ? 8 * kFourGiB : uint64_t{1} << 20; }
}  // namespace

uint64_t Memory::reserve(uint64_t bytes) {
  const uint64_t gap = gapFor(addressBits_);
  const uint64_t address = (next_ + 2 * gap - 1) / gap * gap;
  next_ = address + std::max<uint64_t>(bytes, 1);
  if (next_ >> (addressBits_ - 1)) fail("the buffers do not fit in the device's {}-bit address space", addressBits_);
  return address;
}

uint64_t Memory::mapBuffer(std::span<uint8_t> bytes, std::string name) {
  uint64_t skipped = 0;
  if (addressBits_ > 32)
    skipped = kFourGiB - std::clamp(bytes.size() / 2 & -kBufferAlignment, kBufferAlignment, kFourGiB / 2);
  const uint64_t address = reserve(skipped + bytes.size()) + skipped;
  mapAt(address, bytes, true, std::move(name));
  return address;
}

void Memory::mapAt(uint64_t address, std::span<uint8_t> bytes, bool isWritable, std::string name) {
  const auto place = std::ranges::upper_bound(regions_, address, {}, &Region::address);
  regions_.insert(place, Region{address, bytes.size(), bytes.data(), isWritable, std::move(name)});
}

const Region* Memory::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::address);
  return after != regions_.begin() && after[-1].holds(address, 1) ? &after[-1] : nullptr;
}

uint8_t* Memory::translate(uint64_t address, uint64_t bytes, bool isWrite) const {
  const Region* const region = find(address);
  if (!region || !region->holds(address, bytes) || (isWrite && !region->isWritable)) return nullptr;
  return region->data + (address - region->address);
}

std::string Memory::explain(uint64_t address, uint64_t bytes, bool isWrite) const {
  std::string text =
      format("{} {} byte{} at 0x{:x}", isWrite ? "writes" : "reads", bytes, bytes == 1 ? "" : "s", address);
  const Region* nearest = nullptr;
  uint64_t least = gapFor(addressBits_) / 2;
  for (const Region& region : regions_) {
    const uint64_t end = region.address + region.size;
    const uint64_t distance = address < region.address ? region.address - address
                              : address >= end         ? address - end + 1
                                                       : 0;
    if (distance >= least) continue;
    least = distance;
    nearest = &region;
  }
  if (!nearest) return text + (address < 65536 ? ", through a null pointer" : ", outside every buffer");
  if (nearest->holds(address, bytes)) return format("{}, in {}, which is read-only", text, nearest->name);
  return format("{}, out of bounds at offset {} of {}, which has {} bytes", text,
                static_cast<int64_t>(address - nearest->address), nearest->name, nearest->size);
}

void fillWithGarbage(std::span<uint8_t> bytes, uint64_t seed) {
  uint64_t state = scramble(seed);
  size_t at = 0;
  for (; at + sizeof state <= bytes.size(); at += sizeof state) {
    state += 0x9e3779b97f4a7c15;
    const uint64_t word = state ^ state >> 29;
    std::memcpy(bytes.data() + at, &word, sizeof word);
  }
  for (; at < bytes.size(); ++at) bytes[at] = static_cast<uint8_t>(scramble(state + at) | 1);
}
}  // namespace swell::sim
