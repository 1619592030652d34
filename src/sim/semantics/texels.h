#pragma once

#include <array>
#include <bit>

#include "sim/semantics/buffer_formats.h"
#include "sim/wave.h"

// What images and formatted buffers share: the way between an element in memory and the registers.
namespace swell::sim {
/// Four components as whole registers hold them: integers, or floats' bits.
using Texel = std::array<uint32_t, 4>;

/// Three bits for each component: 0 and 1 are those constants, and from 4 they name a component in memory.
constexpr unsigned kSelectorsInOrder = 07654;

inline uint32_t oneIn(const BufferFormat& format) { return format.isInteger() ? 1 : std::bit_cast<uint32_t>(1.0F); }

/// A component that memory lacks is 0, but the fourth is 1. `element` is null where the access is out of range.
Texel readTexel(const BufferFormat& format, const uint8_t* element, unsigned selectors);
/// Writes the whole element. `given` has a bit for each component that the instruction has a register for.
void writeTexel(const BufferFormat& format, uint8_t* element, unsigned selectors, Texel texel, unsigned given,
                const Target& target);

/// Where the components of a formatted access lie in the registers.
class ComponentRegisters {
 public:
  enum class Width : uint8_t { Whole, Half, HighHalf };
  ComponentRegisters(Wave& wave, Reg first, Width width, const BufferFormat& format);

  uint32_t get(unsigned component, unsigned lane) const;
  void set(unsigned component, unsigned lane, uint32_t value) const;

 private:
  uint32_t& dword(unsigned component, unsigned lane) const {
    return wave_.row(first_ + (isPacked_ ? component / 2 : component))[lane];
  }
  unsigned shift(unsigned component) const { return isPacked_ ? 16 * ((component + skipped_) & 1) : 0; }

  Wave& wave_;
  Reg first_;
  bool isNarrow_, isPacked_, isInteger_, skipped_;
};
}  // namespace swell::sim
