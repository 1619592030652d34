#include "sim/semantics/buffer_formats.h"

#include <algorithm>
#include <cstring>

#include "sim/semantics/bits.h"
#include "sim/semantics/float_values.h"
#include "sim/wave.h"

namespace swell::sim {
namespace {
enum Number : unsigned { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float = 7 };
constexpr uint8_t kFixedPoint = 0x3f, kAll = 0xbf, kWords = 0xb0;

struct DataFormat {
  uint8_t widths[4];  ///< from x, which is lowest in memory
  uint8_t numbers;    ///< a bit for each number format that gfx11 has for it; it numbers the pairs in this order
};
constexpr DataFormat kDataFormats[] = {
    {{}, 0},
    {{8}, kFixedPoint},
    {{16}, kAll},
    {{8, 8}, kFixedPoint},
    {{32}, kWords},
    {{16, 16}, kAll},
    {{11, 11, 10}, 0x80},
    {{10, 11, 11}, 0x80},
    {{2, 10, 10, 10}, 0x33},
    {{10, 10, 10, 2}, kFixedPoint},
    {{8, 8, 8, 8}, kFixedPoint},
    {{32, 32}, kWords},
    {{16, 16, 16, 16}, kAll},
    {{32, 32, 32}, kWords},
    {{32, 32, 32, 32}, kWords},
};

bool isSigned(unsigned number) { return number == Snorm || number == Sscaled || number == Sint; }
}  // namespace

BufferFormat::BufferFormat(unsigned code, Generation generation) {
  unsigned unified = 0;
  for (unsigned data = 1; data < std::size(kDataFormats); ++data) {
    for (const unsigned number : LanesOf(kDataFormats[data].numbers)) {
      if (code != (generation >= Generation::Gfx11 ? ++unified : data | number << 4)) continue;
      widths_ = kDataFormats[data].widths;
      number_ = number;
      return;
    }
  }
  fault("has the buffer format {}, which the simulator does not have", code);
}

unsigned BufferFormat::offsetOf(unsigned component) const {
  unsigned bits = 0;
  for (unsigned index = 0; index < component; ++index) bits += widths_[index];
  return bits;
}

unsigned BufferFormat::bytes() const { return offsetOf(4) / 8; }
unsigned BufferFormat::components() const {
  return static_cast<unsigned>(std::find(widths_, widths_ + 4, 0) - widths_);
}
bool BufferFormat::isInteger() const { return number_ == Uint || number_ == Sint; }

uint32_t BufferFormat::read(const uint8_t* element, unsigned component) const {
  const unsigned width = widths_[component];
  unsigned __int128 all = 0;
  std::memcpy(&all, element, bytes());
  const auto value = static_cast<int64_t>(
      extractField(static_cast<uint64_t>(all >> offsetOf(component)), 0, width, isSigned(number_)));
  if (isInteger() || (number_ == Float && width == 32)) return static_cast<uint32_t>(value);
  // The floats of 10 and 11 bits are an f16 without its sign and its last digits.
  if (number_ == Float)
    return std::bit_cast<uint32_t>(halfToFloat(static_cast<uint16_t>(width == 16 ? value : value << (15 - width))));
  const auto scale = static_cast<float>(number_ <= Snorm ? lowBits(width - isSigned(number_)) : 1);
  const float real = static_cast<float>(value) / scale;
  return std::bit_cast<uint32_t>(number_ == Snorm ? std::max(real, -1.0F) : real);
}

void BufferFormat::write(uint8_t* element, unsigned component, uint32_t value) const {
  const unsigned width = widths_[component];
  const double real = std::bit_cast<float>(value), most = static_cast<double>(lowBits(width - isSigned(number_)));
  uint64_t bits = value;
  if (number_ != Float) {
    const double integer = isInteger() ? (number_ == Sint ? static_cast<double>(static_cast<int32_t>(value)) : value)
                           : number_ <= Snorm ? real * most
                                              : real;
    const double least = number_ == Snorm ? -most : isSigned(number_) ? -most - 1 : 0;
    bits = std::isnan(integer)
               ? 0
               : static_cast<uint64_t>(static_cast<int64_t>(roundToEven(std::clamp(integer, least, most))));
  } else if (width < 32) {
    bits = width == 16 ? toHalf(real) : real < 0 ? 0 : toHalf(std::fabs(real), Rounding::TowardZero) >> (15 - width);
  }
  unsigned __int128 all = 0;
  std::memcpy(&all, element, bytes());
  all &= ~(static_cast<unsigned __int128>(lowBits(width)) << offsetOf(component));
  all |= static_cast<unsigned __int128>(bits & lowBits(width)) << offsetOf(component);
  std::memcpy(element, &all, bytes());
}
}  // namespace swell::sim
