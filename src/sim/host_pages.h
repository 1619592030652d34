#pragma once

#include <cstdint>
#include <span>

namespace swell::sim {
/// Zeroed memory straight from the system, which costs nothing until it is touched. A gap follows it, so that an
/// overrun reaches no other allocation.
class HostPages {
 public:
  static constexpr size_t kGapBytes = 128 << 10;

  /// `alignment` is a power of two. Throws std::bad_alloc.
  HostPages(size_t size, size_t alignment);
  HostPages(const HostPages&) = delete;
  ~HostPages();

  std::span<uint8_t> bytes() const { return bytes_; }
  /// Gives the memory back, but keeps its addresses.
  void discard() const;

 private:
  std::span<uint8_t> mapping_, bytes_;
};
}  // namespace swell::sim
