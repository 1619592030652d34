#include "support/arena.h"

#include <new>
#include <utility>

namespace swell {
namespace {
constexpr size_t kFirstChunkBytes = 4096;
// Below malloc's threshold for mmap, so that the next function reuses the pages instead of faulting in new ones.
constexpr size_t kLargestChunkBytes = size_t{64} * 1024;
}  // namespace

void Arena::grow(size_t bytes) {
  size_t size = last_ ? 2 * last_->bytes : kFirstChunkBytes;
  if (size > kLargestChunkBytes) size = kLargestChunkBytes;
  if (size < bytes + sizeof(Chunk)) size = bytes + sizeof(Chunk);
  last_ = new (::operator new(size)) Chunk{last_, size};
  next_ = reinterpret_cast<char*>(last_ + 1);
  end_ = reinterpret_cast<char*>(last_) + size;
}

void Arena::release() {
  while (last_) ::operator delete(std::exchange(last_, last_->previous));
  next_ = end_ = nullptr;
}

void Arena::swap(Arena& other) noexcept {
  std::swap(last_, other.last_);
  std::swap(next_, other.next_);
  std::swap(end_, other.end_);
}
}  // namespace swell
