#include "runtime/opencl/pixel_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace swell::opencl {
namespace {
using enum NumberFormat;
using enum ChannelOrder::Selector;

constexpr ChannelType kTypes[] = {
    {CL_SNORM_INT8, 0, 1, Snorm},     {CL_SNORM_INT16, 1, 2, Snorm},   {CL_UNORM_INT8, 2, 1, Unorm},
    {CL_UNORM_INT16, 3, 2, Unorm},    {CL_SIGNED_INT8, 8, 1, Sint},    {CL_SIGNED_INT16, 9, 2, Sint},
    {CL_SIGNED_INT32, 10, 4, Sint},   {CL_UNSIGNED_INT8, 11, 1, Uint}, {CL_UNSIGNED_INT16, 12, 2, Uint},
    {CL_UNSIGNED_INT32, 13, 4, Uint}, {CL_HALF_FLOAT, 14, 2, Float},   {CL_FLOAT, 15, 4, Float},
};
constexpr ChannelOrder kOrders[] = {
    {CL_A, 0, 1, {Zero, Zero, Zero, X}}, {CL_R, 1, 1, {X, Zero, Zero, One}},  {CL_RG, 3, 2, {X, Y, Zero, One}},
    {CL_RA, 5, 2, {X, Zero, Zero, Y}},   {CL_RGBA, 8, 4, {X, Y, Z, W}},       {CL_BGRA, 9, 4, {Z, Y, X, W}},
    {CL_ARGB, 10, 4, {Y, Z, W, X}},      {CL_INTENSITY, 16, 1, {X, X, X, X}}, {CL_LUMINANCE, 17, 1, {X, X, X, One}},
};

bool isInteger(const ChannelType& type) { return type.number == Uint || type.number == Sint; }

bool goTogether(const ChannelOrder& order, const ChannelType& type) {
  if (order.code == CL_BGRA || order.code == CL_ARGB) return type.bytes == 1;
  if (order.code == CL_INTENSITY || order.code == CL_LUMINANCE) return !isInteger(type);
  return true;
}

uint32_t encodeChannel(uint32_t bits, const ChannelType& type) {
  const auto real = std::bit_cast<float>(bits);
  const int64_t mostUnsigned = (int64_t{1} << 8 * type.bytes) - 1, mostSigned = mostUnsigned / 2;
  const auto scaled = [&](double least, int64_t most) {
    return std::isnan(real) ? 0 : std::lrint(std::clamp<double>(real, least, 1) * static_cast<double>(most));
  };
  switch (type.number) {
    case Unorm: return scaled(0, mostUnsigned);
    case Snorm: return scaled(-1, mostSigned);
    case Uint: return std::min<int64_t>(bits, mostUnsigned);
    case Sint: return std::clamp<int64_t>(static_cast<int32_t>(bits), -mostSigned - 1, mostSigned);
    case Float: break;
  }
  return type.bytes == 2 ? cl_half_from_float(real, CL_HALF_RTE) : bits;
}
}  // namespace

PixelFormat PixelFormat::from(const cl_image_format* format) {
  require(format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const auto [orderCode, typeCode] = *format;
  require(orderCode >= CL_R && orderCode <= CL_ABGR && typeCode >= CL_SNORM_INT8 && typeCode <= CL_UNORM_INT_101010_2,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const auto* const order = std::ranges::find(kOrders, orderCode, &ChannelOrder::code);
  const auto* const type = std::ranges::find(kTypes, typeCode, &ChannelType::code);
  require(order != std::end(kOrders) && type != std::end(kTypes), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  require(goTogether(*order, *type), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  return {*order, *type};
}

std::vector<cl_image_format> PixelFormat::all() {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kOrders)
    for (const ChannelType& type : kTypes)
      if (goTogether(order, type)) formats.push_back({order.code, type.code});
  return formats;
}

std::vector<uint8_t> PixelFormat::encode(const void* colour) const {
  uint32_t values[4];
  std::memcpy(values, colour, sizeof values);
  std::vector<uint8_t> pixel(bytes());
  for (unsigned channel = 0; channel < order.channels; ++channel) {
    const auto source = std::ranges::find(order.selectors, X + channel) - order.selectors.begin();
    const uint32_t bits = encodeChannel(values[source], type);
    std::memcpy(&pixel[channel * type.bytes], &bits, type.bytes);
  }
  return pixel;
}
}  // namespace swell::opencl
