#include "sim/semantics/buffer_formats.h"

#include <algorithm>
#include <cstring>

#include "isa/buffer_descriptor.h"
#include "sim/semantics/bits.h"
#include "sim/semantics/float_values.h"
#include "sim/wave.h"

namespace swell::sim {
namespace {
enum Number : unsigned { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float = 7 };
/// The widths of each data format's components, from x, which is lowest in memory.
constexpr uint8_t kWidths[][4] = {{},
                                  {8},
                                  {16},
                                  {8, 8},
                                  {32},
                                  {16, 16},
                                  {11, 11, 10},
                                  {10, 11, 11},
                                  {2, 10, 10, 10},
                                  {10, 10, 10, 2},
                                  {8, 8, 8, 8},
                                  {32, 32},
                                  {16, 16, 16, 16},
                                  {32, 32, 32},
                                  {32, 32, 32, 32}};

bool isSigned(unsigned number) { return number == Snorm || number == Sscaled || number == Sint; }
}  // namespace

BufferFormat::BufferFormat(unsigned code, const Target& target) {
  const BufferFormatCode parts = splitBufferFormat(code, target);
  if (!parts.data) fault("has the format {}, which the simulator does not have", code);
  widths_ = kWidths[parts.data];
  number_ = parts.number;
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
