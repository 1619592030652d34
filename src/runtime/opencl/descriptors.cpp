#include "runtime/opencl/descriptors.h"

#include "runtime/opencl/image.h"

namespace swell::opencl {
namespace {
/// By the bytes of a channel (1, 2, 4) and the channels (1, 2, 4).
using FormatTable = uint8_t[3][3];
constexpr FormatTable kDataFormats = {{1, 3, 10}, {2, 5, 12}, {4, 11, 14}};
/// From gfx10 on, one number stands for both formats. These are the unsigned integers', and the others lie around them.
constexpr FormatTable kGfx10Formats = {{5, 18, 60}, {11, 27, 69}, {20, 62, 75}};
constexpr FormatTable kGfx11Formats = {{5, 18, 46}, {11, 27, 55}, {20, 48, 61}};

/// Places are numbers of bits, and 0 is a field that the family lacks.
struct Family {
  std::string_view prefix;
  const FormatTable* unifiedFormats = nullptr;
  unsigned formatAt = 52, widthAt = 62, pitchAt = 0, lastLayerAt = 128;
  unsigned rowAlignmentBytes = 256, leastRowPixels = 1;
  unsigned linearTiling = 0;
  bool hasResourceLevel = false;
  bool buffersCountBytes = false;
};
constexpr Family kFamilies[] = {
    {.prefix = "gfx8",
     .widthAt = 64,
     .pitchAt = 141,
     .lastLayerAt = 173,
     .leastRowPixels = 64,
     .linearTiling = 8,
     .buffersCountBytes = true},
    {.prefix = "gfx9", .widthAt = 64, .pitchAt = 141},
    {.prefix = "gfx10", .unifiedFormats = &kGfx10Formats, .hasResourceLevel = true},
    {.prefix = "gfx11", .unifiedFormats = &kGfx11Formats},
    {.prefix = "gfx12", .unifiedFormats = &kGfx11Formats, .formatAt = 49, .rowAlignmentBytes = 128},
};

const Family& family() {
  const std::string_view chip = Gpu::get().info.chip;
  for (const Family& each : kFamilies)
    if (chip.starts_with(each.prefix)) return each;
  throw Failure{CL_INVALID_OPERATION};
}

void put(std::span<uint32_t> words, unsigned firstBit, uint64_t value) {
  for (unsigned bit = firstBit; value; ++bit, value >>= 1) words[bit / 32] |= (value & 1) << bit % 32;
}

unsigned entryFor(const FormatTable& table, const PixelFormat& format) {
  return table[std::countr_zero(format.type.bytes)][std::countr_zero(format.order.channels)];
}

unsigned unifiedFormat(const FormatTable& table, const PixelFormat& format) {
  const NumberFormat number = format.type.number;
  const unsigned ofUint = entryFor(table, format);
  if (number == NumberFormat::Float) return ofUint + 2;
  return ofUint + static_cast<unsigned>(number) - static_cast<unsigned>(NumberFormat::Uint);
}

void describeAsBuffer(ImageDescriptor& words, const Image& image, const Family& chip) {
  const PixelFormat& format = image.format;
  put(words, 0, reinterpret_cast<uintptr_t>(image.data));
  put(words, 48, format.bytes());
  put(words, 64, chip.buffersCountBytes ? image.size : image.pixels[0]);
  if (chip.unifiedFormats) {
    put(words, 108, unifiedFormat(*chip.unifiedFormats, format));
    put(words, 120, chip.hasResourceLevel);
    put(words, 124, 1);  // The range check is of the index alone.
  } else {
    put(words, 108, static_cast<unsigned>(format.type.number));
    put(words, 111, entryFor(kDataFormats, format));
  }
}

void describeAsImage(ImageDescriptor& words, const Image& image, const Family& chip) {
  const PixelFormat& format = image.format;
  put(words, 0, reinterpret_cast<uintptr_t>(image.data) >> 8);
  if (chip.unifiedFormats) {
    put(words, chip.formatAt, unifiedFormat(*chip.unifiedFormats, format));
  } else {
    put(words, chip.formatAt, entryFor(kDataFormats, format));
    put(words, chip.formatAt + 6, static_cast<unsigned>(format.type.number));
  }
  put(words, chip.widthAt, image.pixels[0] - 1);
  put(words, 78, image.pixels[1] - 1);
  put(words, 95, chip.hasResourceLevel);
  put(words, 116, chip.linearTiling);
  put(words, 124, image.shape.hardwareType);
  put(words, 128, image.pixels[2] - 1);
  if (image.shape.isArray) put(words, chip.lastLayerAt, image.pixels[2] - 1);
  if (chip.pitchAt) put(words, chip.pitchAt, image.deviceBox().rowPitch / format.bytes() - 1);
}

unsigned hardwareAddressing(cl_addressing_mode mode) {
  enum : unsigned { Wrap = 0, Mirror = 1, ClampToLastTexel = 2, ClampToBorder = 6 };
  switch (mode) {
    case CL_ADDRESS_REPEAT: return Wrap;
    case CL_ADDRESS_MIRRORED_REPEAT: return Mirror;
    case CL_ADDRESS_CLAMP_TO_EDGE: return ClampToLastTexel;
    default: return ClampToBorder;
  }
}
}  // namespace

size_t linearRowPitch(size_t width, const PixelFormat& format) {
  return roundUp(roundUp(width, family().leastRowPixels) * format.bytes(), family().rowAlignmentBytes);
}

ImageDescriptor makeImageDescriptor(const Image& image) {
  ImageDescriptor words{};
  if (image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    describeAsBuffer(words, image, family());
  else
    describeAsImage(words, image, family());
  for (unsigned colour = 0; colour < 4; ++colour) put(words, 96 + 3 * colour, image.format.order.selectors[colour]);
  words[8] = image.format.type.hsaCode;
  words[9] = image.format.order.hsaCode;
  words[10] = image.pixels[0];
  return words;
}

SamplerDescriptor makeSamplerDescriptor(const SamplerModes& modes) {
  SamplerDescriptor words{};
  for (unsigned axis = 0; axis < 3; ++axis) put(words, 3 * axis, hardwareAddressing(modes.addressing));
  put(words, 15, !modes.isNormalised);
  // For magnifying and for minifying.
  put(words, 84, modes.filter == CL_FILTER_LINEAR);
  put(words, 86, modes.filter == CL_FILTER_LINEAR);
  return words;
}

std::string samplerInitialiserSource() {
  // A literal has 1 for normalised coordinates, its addressing mode in the next three bits, and 32 for a linear filter.
  std::string table;
  for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR})
    for (cl_uint bits = 0; bits < 16; ++bits)
      for (const uint32_t word : makeSamplerDescriptor({bits & 1, CL_ADDRESS_NONE + bits / 2, filter}))
        table += std::to_string(word) + "u,";
  return "#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n"
         "static __constant unsigned __swell_samplers[] __attribute__((__aligned__(16), __unused__)) = {" +
         table +
         "};\n"
         "static __constant unsigned* __swell_sampler(int) __asm__(\"__translate_sampler_initializer\");\n"
         "__attribute__((__unused__)) static __constant unsigned* __swell_sampler(int __bits) {\n"
         "  return __swell_samplers + 4 * ((__bits & 15) | (__bits & 32) / 2);\n"
         "}\n";
}
}  // namespace swell::opencl
