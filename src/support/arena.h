#pragma once

#include <cstddef>

namespace swell {
/// Hands out memory, aligned to 8 bytes, that is freed all at once. It runs no destructors.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena(Arena&& other) noexcept { swap(other); }
  Arena& operator=(const Arena&) = delete;
  ~Arena() { release(); }

  void* allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > static_cast<size_t>(end_ - next_)) grow(bytes);
    void* const memory = next_;
    next_ += bytes;
    return memory;
  }
  void release();
  void swap(Arena& other) noexcept;

 private:
  struct Chunk {
    Chunk* previous;
    size_t bytes;
  };
  void grow(size_t bytes);

  Chunk* last_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};
}  // namespace swell
