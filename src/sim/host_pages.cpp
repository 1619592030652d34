#include "sim/host_pages.h"

#include <sys/mman.h>

#include <new>

namespace swell::sim {
HostPages::HostPages(size_t size, size_t alignment) {
  constexpr size_t kMostBytes = size_t{1} << 46;
  if (size > kMostBytes || alignment > kMostBytes) throw std::bad_alloc();
  const size_t length = size + alignment + kGapBytes;
  void* const start =
      ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {static_cast<uint8_t*>(start), length};
  bytes_ = mapping_.subspan(-reinterpret_cast<uintptr_t>(start) & (alignment - 1), size);
}

HostPages::~HostPages() { ::munmap(mapping_.data(), mapping_.size()); }

void HostPages::discard() const { ::madvise(mapping_.data(), mapping_.size(), MADV_DONTNEED); }
}  // namespace swell::sim
