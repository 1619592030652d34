#include "sim/sanitize/fresh_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "sim/memory.h"

namespace swell::sim {
namespace {
size_t placeInDword(const uint8_t* byte) { return reinterpret_cast<uintptr_t>(byte) % 4; }

constexpr size_t kFreshFileBytes = 8 << 20;

/// A file of the pattern, or -1.
int createFreshFile() {
  const std::vector<uint32_t> pattern(kFreshFileBytes / 4, kFreshDword);
  const int file = ::memfd_create("fresh device memory", MFD_CLOEXEC);
  if (file < 0 || ::write(file, pattern.data(), kFreshFileBytes) == kFreshFileBytes) return file;
  ::close(file);
  return -1;
}
}  // namespace

void markAsFresh(std::span<uint8_t> bytes) {
  for (size_t at = (4 - placeInDword(bytes.data())) % 4; at + 4 <= bytes.size(); at += 4)
    std::memcpy(&bytes[at], &kFreshDword, 4);
}

void markPagesAsFresh(std::span<uint8_t> pages) {
  if (const int file = pages.size() >= 2 * kFreshFileBytes ? createFreshFile() : -1; file >= 0) {
    const int flags = MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE;
    while (pages.size() >= kFreshFileBytes &&
           ::mmap(pages.data(), kFreshFileBytes, PROT_READ | PROT_WRITE, flags, file, 0) != MAP_FAILED)
      pages = pages.subspan(kFreshFileBytes);
    ::close(file);
  }
  markAsFresh(pages);
}

bool isFresh(const uint8_t* place, const MemoryView& memory) {
  if (*place != static_cast<uint8_t>(kFreshDword >> 8 * placeInDword(place))) return false;
  const Region& region = *memory.findByHostAddress(place);
  const auto offset = static_cast<uint64_t>(place - region.data) - placeInDword(place);
  return region.holds(region.address + offset, 4) && std::memcmp(region.data + offset, &kFreshDword, 4) == 0;
}

void markAsWritten(uint8_t* place) {
  uint8_t* const inOtherHalf = placeInDword(place) < 2 ? place + 2 : place - 2;
  *inOtherHalf ^= 1;
}
}  // namespace swell::sim
