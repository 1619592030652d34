#pragma once

#include <array>
#include <string>

#include "runtime/opencl/pixel_format.h"

// The words by which kernels know images and samplers, as AMD's manuals lay them out for each family of chips.
namespace swell::opencl {
class Image;

/// The hardware's eight words, and then those in which ROCm's device library looks for the format and the width.
using ImageDescriptor = std::array<uint32_t, 12>;
using SamplerDescriptor = std::array<uint32_t, 4>;

struct SamplerModes {
  cl_bool isNormalised;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

/// In bytes. Later chips have no field for it, and derive it from the width in this way.
size_t linearRowPitch(size_t width, const PixelFormat& format);
ImageDescriptor makeImageDescriptor(const Image& image);
SamplerDescriptor makeSamplerDescriptor(const SamplerModes& modes);

/// OpenCL C for the function by which clang turns a sampler in the source into a descriptor. ROCm's own asks for an
/// opaque border from gfx10 on, where OpenCL demands a transparent one.
std::string samplerInitialiserSource();
}  // namespace swell::opencl
