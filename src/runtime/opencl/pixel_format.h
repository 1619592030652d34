#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/opencl/api.h"

namespace swell::opencl {
/// As the hardware numbers them.
enum class NumberFormat : uint8_t { Unorm = 0, Snorm = 1, Uint = 4, Sint = 5, Float = 7 };

struct ChannelType {
  cl_channel_type code;
  uint8_t hsaCode;
  uint8_t bytes;
  NumberFormat number;
};

struct ChannelOrder {
  /// Where a colour comes from: a constant, or a channel in memory. As the hardware numbers them.
  enum Selector : uint8_t { Zero = 0, One = 1, X = 4, Y, Z, W };

  cl_channel_order code;
  uint8_t hsaCode;
  uint8_t channels;
  std::array<Selector, 4> selectors;  ///< of red, green, blue and alpha
};

struct PixelFormat {
  /// Throws for a format that is not valid, or not offered.
  static PixelFormat from(const cl_image_format* format);
  static std::vector<cl_image_format> all();

  size_t bytes() const { return size_t{order.channels} * type.bytes; }
  bool operator==(const PixelFormat& other) const { return &order == &other.order && &type == &other.type; }
  /// The pixel of a colour of four floats or integers, as a kernel would write it.
  std::vector<uint8_t> encode(const void* colour) const;

  const ChannelOrder& order;
  const ChannelType& type;
};
}  // namespace swell::opencl
