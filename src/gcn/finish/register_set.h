#pragma once

#include <cstdint>

#include "ir/operand.h"

namespace swell {
/// A set of the hardware registers numbered below `Count`. A run has at most 32 of them.
template <unsigned Count>
class RegisterBits {
 public:
  void add(Reg first, unsigned dwords) {
    const unsigned word = number(first) / 64, shift = number(first) % 64;
    words_[word] |= run(dwords) << shift;
    if (shift + dwords > 64) words_[word + 1] |= run(dwords) >> (64 - shift);
  }
  void remove(Reg first, unsigned dwords) {
    const unsigned word = number(first) / 64, shift = number(first) % 64;
    words_[word] &= ~(run(dwords) << shift);
    if (shift + dwords > 64) words_[word + 1] &= ~(run(dwords) >> (64 - shift));
  }
  bool hasAny(Reg first, unsigned dwords) const {
    const unsigned word = number(first) / 64, shift = number(first) % 64;
    return (words_[word] >> shift & run(dwords)) ||
           (shift + dwords > 64 && (words_[word + 1] & run(dwords) >> (64 - shift)));
  }
  void add(const Operand& operand) {
    if (operand.isReg()) add(operand.reg, operand.dwords);
  }
  bool hasAny(const Operand& operand) const { return operand.isReg() && hasAny(operand.reg, operand.dwords); }

  bool intersects(const RegisterBits& other) const {
    uint64_t common = 0;
    for (unsigned word = 0; word < kWords; ++word) common |= words_[word] & other.words_[word];
    return common != 0;
  }
  bool empty() const { return !intersects(*this); }
  void clear() { *this = {}; }
  /// Adds the registers of `other`, and says whether any was new.
  bool absorb(const RegisterBits& other) {
    uint64_t added = 0;
    for (unsigned word = 0; word < kWords; ++word) {
      added |= other.words_[word] & ~words_[word];
      words_[word] |= other.words_[word];
    }
    return added != 0;
  }

 private:
  static constexpr unsigned kWords = Count / 64;
  static constexpr uint64_t run(unsigned dwords) { return (uint64_t{1} << dwords) - 1; }

  uint64_t words_[kWords] = {};
};

using RegisterSet = RegisterBits<kRegCount>;
/// SGPRs, VCC, trap temporaries, M0 and exec.
using SgprSet = RegisterBits<128>;
}  // namespace swell
