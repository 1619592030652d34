#pragma once

#include <cstdint>
#include <vector>

namespace swell::sim {
/// What one wave did, for the timing model to replay: a word for each instruction, and after it a word for each part
/// of the memory system that it used.
using Tape = std::vector<uint32_t>;

struct TapeWord {
  enum Kind : uint32_t {
    Instruction,  ///< its address in dwords
    CacheLine,    ///< a number for the line
    LdsPasses,    ///< how many the banks need for the access
  };
  static constexpr unsigned kValueBits = 30, kLineBytes = 64;

  static constexpr uint32_t make(Kind kind, uint64_t value) {
    return kind << kValueBits | valueOf(static_cast<uint32_t>(value));
  }
  static constexpr Kind kindOf(uint32_t word) { return static_cast<Kind>(word >> kValueBits); }
  static constexpr uint32_t valueOf(uint32_t word) { return word & ((1U << kValueBits) - 1); }
  /// Neighbouring lines have neighbouring numbers, and the bits that do not fit tell buffers apart.
  static constexpr uint32_t line(uint64_t address) {
    return make(CacheLine, address / kLineBytes + (address >> 35) * 0x9e3778);
  }
};
}  // namespace swell::sim
