#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "sim/wave.h"

// For each bit of the registers, LDS and private memory, a bit that is set while its value is undefined.
namespace swell::sim {
/// Where an undefined value comes from.
struct Origin {
  uint32_t read : 31 = 0;       ///< the load that first read it, counted from 1; 0 for memory that nothing has written
  uint32_t isComputed : 1 = 0;  ///< it has been more than moved about, so it is no padding
};

/// A scalar register counts as having lane 0 alone.
class UndefinedRegisters {
 public:
  bool any() const { return count_ != 0; }
  /// Those with an undefined bit.
  uint64_t lanes(Reg reg) const { return lanes_[number(reg)]; }
  uint32_t bits(Reg reg, unsigned lane) const { return lanes(reg) & laneBit(lane) ? rows_[number(reg)][lane] : 0; }
  Origin origin(Reg reg) const { return origins_[number(reg)]; }

  /// Replaces the bits of the `written` lanes.
  void set(Reg reg, uint64_t written, const Row& bits, Origin origin);
  void define(Reg reg, uint64_t written = ~uint64_t{0}) { setLanes(reg, lanes(reg) & ~written); }
  void defineAll();

 private:
  void setLanes(Reg reg, uint64_t undefined);

  unsigned count_ = 0;  ///< of the registers with an undefined bit
  uint64_t lanes_[kRegCount] = {};
  Origin origins_[kRegCount];
  std::unique_ptr<Row[]> rows_;
};

/// The LDS of a workgroup, or the private memory of a lane. It grows as it is used, and starts undefined.
class UndefinedBytes {
 public:
  /// Makes everything from the offset on undefined again.
  void forgetFrom(uint32_t offset);
  /// The others need this for their bytes.
  void reach(uint32_t endByte) {
    if (endByte + 3 > bits_.size()) [[unlikely]]
      grow(endByte + 3);
  }

  /// Of up to four bytes.
  uint32_t bits(uint32_t offset, unsigned bytes) const {
    uint32_t dword = 0;
    std::memcpy(&dword, &bits_[offset], 4);
    return bytes >= 4 ? dword : dword & static_cast<uint32_t>(lowBits(8 * bytes));
  }
  bool hasAny(uint32_t offset, unsigned bytes) const {
    uint64_t found = 0;
#pragma clang loop vectorize(disable) unroll(disable)
    for (; bytes >= 16; offset += 16, bytes -= 16) {
      uint64_t words[2];
      std::memcpy(words, &bits_[offset], sizeof words);
      found |= words[0] | words[1];
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (unsigned done = 0; done < bytes; done += 4) found |= bits(offset + done, bytes - done);
    return found != 0;
  }
  void define(uint32_t offset, unsigned bytes) {
    bytes <= 4 ? set(offset, bytes, 0, {}) : void(std::memset(&bits_[offset], 0, bytes));
  }
  Origin origin(uint32_t offset) const { return origins_[offset / 4]; }
  void set(uint32_t offset, unsigned bytes, uint32_t bits, Origin origin) {
    if (bytes >= 4) {
      std::memcpy(&bits_[offset], &bits, 4);
    } else {
      std::memcpy(&bits_[offset], &bits, bytes);
    }
    if (bits) origins_[offset / 4] = origin;
  }

 private:
  void grow(uint32_t bytes);

  std::vector<uint8_t> bits_;
  std::vector<Origin> origins_;  ///< of each dword
};
}  // namespace swell::sim
