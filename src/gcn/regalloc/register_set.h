#pragma once

#include <bit>
#include <cstdint>

namespace swell::regalloc {
/// Registers of one file, by their number in it.
struct RegisterSet {
  static constexpr unsigned kWords = 4, kSize = 256;
  uint64_t words[kWords] = {};

  /// Registers `first` up to, but not including, `end`.
  static constexpr RegisterSet range(unsigned first, unsigned end) {
    const auto below = [](unsigned limit, unsigned base) {
      if (limit >= base + 64) return ~uint64_t{0};
      return limit <= base ? 0 : (uint64_t{1} << (limit - base)) - 1;
    };
    RegisterSet set;
    for (unsigned at = 0; at < kWords; ++at) set.words[at] = below(end, 64 * at) & ~below(first, 64 * at);
    return set;
  }
  /// The registers that leave `phase` when divided by `align`, which is 1, 2 or 4.
  static constexpr RegisterSet aligned(unsigned align, unsigned phase = 0) {
    const uint64_t word = ~uint64_t{0} / ((1U << align) - 1) << phase;
    return {{word, word, word, word}};
  }

  constexpr bool has(unsigned at) const { return at < kSize && (words[at / 64] >> at % 64 & 1); }
  constexpr void add(unsigned at) { words[at / 64] |= uint64_t{1} << at % 64; }
  constexpr void remove(unsigned at) { words[at / 64] &= ~(uint64_t{1} << at % 64); }
  constexpr bool empty() const { return !(words[0] | words[1] | words[2] | words[3]); }
  constexpr unsigned count() const {
    unsigned total = 0;
    for (const uint64_t word : words) total += unsigned(std::popcount(word));
    return total;
  }
  /// The lowest member, or kSize.
  constexpr unsigned lowest() const {
    for (unsigned at = 0; at < kWords; ++at)
      if (words[at]) return 64 * at + unsigned(std::countr_zero(words[at]));
    return kSize;
  }
  /// One more than the highest member, or 0.
  constexpr unsigned end() const {
    for (unsigned at = kWords; at-- > 0;)
      if (words[at]) return 64 * at + unsigned(std::bit_width(words[at]));
    return 0;
  }

  /// Each member lowered by `by`, which is less than 64.
  constexpr RegisterSet lowered(unsigned by) const {
    if (!by) return *this;
    RegisterSet set;
    for (unsigned at = 0; at < kWords; ++at)
      set.words[at] = words[at] >> by | (at + 1 < kWords ? words[at + 1] << (64 - by) : 0);
    return set;
  }
  /// The members that start a run of `width` members.
  constexpr RegisterSet runsOf(unsigned width) const {
    RegisterSet set = *this;
    for (unsigned covered = 1; covered < width;) {
      const unsigned step = covered < width - covered ? covered : width - covered;
      set &= set.lowered(step);
      covered += step;
    }
    return set;
  }

  constexpr RegisterSet& operator|=(const RegisterSet& other) {
    for (unsigned at = 0; at < kWords; ++at) words[at] |= other.words[at];
    return *this;
  }
  constexpr RegisterSet& operator&=(const RegisterSet& other) {
    for (unsigned at = 0; at < kWords; ++at) words[at] &= other.words[at];
    return *this;
  }
  constexpr RegisterSet operator~() const { return {{~words[0], ~words[1], ~words[2], ~words[3]}}; }
  friend constexpr RegisterSet operator|(RegisterSet left, const RegisterSet& right) { return left |= right; }
  friend constexpr RegisterSet operator&(RegisterSet left, const RegisterSet& right) { return left &= right; }
};
}  // namespace swell::regalloc
