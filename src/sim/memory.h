#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace swell::sim {
/// A stretch of device addresses, backed by memory that the caller owns.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  uint8_t* data = nullptr;
  bool isWritable = true;
  std::string name;  ///< such as "the buffer of argument 2"

  bool holds(uint64_t first, uint64_t bytes) const {
    return first - address <= size && bytes <= size - (first - address);
  }
};

/// The device's global address space: regions with wide gaps between them, so that a stray access hits nothing.
class Memory {
 public:
  /// `addressBits` is 32 for R600, and 48 otherwise.
  explicit Memory(unsigned addressBits) : addressBits_(addressBits) {}

  /// Maps `bytes` at a new address that is a multiple of 256, and returns it. With 48 bits, the middle of a buffer lies
  /// on a multiple of 2^32, so that address arithmetic that drops a carry faults.
  uint64_t mapBuffer(std::span<uint8_t> bytes, std::string name);
  /// A fresh stretch of addresses, aligned to 64 KiB, for `mapAt`.
  uint64_t reserve(uint64_t bytes);
  void mapAt(uint64_t address, std::span<uint8_t> bytes, bool isWritable, std::string name);

  /// The region that holds the byte at `address`, or null.
  const Region* find(uint64_t address) const;
  /// The host address of an access, or null if it is not wholly inside one region that allows it.
  uint8_t* translate(uint64_t address, uint64_t bytes, bool isWrite) const;
  /// Says why `translate` refuses an access: "reads 4 bytes at 0x..., at offset 256 of X, which has 256 bytes".
  std::string explain(uint64_t address, uint64_t bytes, bool isWrite) const;

  std::span<const Region> regions() const { return regions_; }

 private:
  unsigned addressBits_;
  uint64_t next_ = 0;
  std::vector<Region> regions_;  ///< by address
};

/// Fills memory whose first content is undefined. The same seed gives the same bytes.
void fillWithGarbage(std::span<uint8_t> bytes, uint64_t seed);

/// A well-mixed function of its argument, for garbage, shuffles and signatures.
constexpr uint64_t scramble(uint64_t value) {
  value = (value + 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
  value = (value ^ value >> 32) * 0xd6e8feb86659fd93;
  return value ^ value >> 32;
}
}  // namespace swell::sim
