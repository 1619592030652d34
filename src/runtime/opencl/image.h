#pragma once

#include "runtime/opencl/memory.h"
#include "runtime/opencl/pixel_format.h"

namespace swell::opencl {
constexpr size_t kMaxImageSide = 16384, kMaxVolumeSide = 2048, kMaxImageLayers = 2048, kMaxBufferImagePixels = 1 << 27;

/// One of the six types of image.
struct ImageShape {
  cl_mem_object_type type;
  const char* typeName;  ///< in OpenCL C
  uint8_t hardwareType;  ///< 0 is a buffer
  uint8_t dimensions;    ///< without the layers
  bool isArray;

  /// Throws `code` for any other type.
  static const ImageShape& of(cl_mem_object_type type, cl_int code);
  bool hasSlices() const { return isArray || dimensions == 3; }
};

/// Pixels, rows and slices. The layers of an array are its slices, in one dimension too, where the API counts them as
/// rows.
using Pixels = std::array<size_t, 3>;

/// A part of an image, with its first number in bytes.
struct ImagePart {
  Extent origin, extent;

  Box within(const Box& whole) const {
    return {whole.row(origin[1], origin[2]) + origin[0], whole.rowPitch, whole.slicePitch};
  }
};

/// The pixels lie in the hardware's linear layout, whose rows are padded. So an image that uses the host's memory has a
/// copy of its own, which a map and an unmap bring into step. An image over a buffer is that buffer.
class Image : public Memory {
 public:
  static std::shared_ptr<Image> from(cl_mem handle);
  static std::shared_ptr<Image> usedBy(const Command& command, cl_mem handle);

  Image(std::shared_ptr<Context> context, cl_mem_flags flags, PixelFormat format, const cl_image_desc& description,
        void* hostMemory);
  Image(std::shared_ptr<Memory> buffer, cl_mem_flags flags, PixelFormat format, const cl_image_desc& description);

  /// Checks the API's origin and region.
  ImagePart part(const size_t* origin, const size_t* region) const;
  /// The host's side of a transfer of `extent`. A pitch of 0 means no gap, and one that is too small throws `code`.
  Box hostBox(const void* memory, size_t rowPitch, size_t slicePitch, const Extent& extent, cl_int code) const;
  const Box& deviceBox() const { return deviceBox_; }
  /// What a map shows.
  const Box& mappedBox() const { return mappedBox_; }
  /// What a kernel takes as its argument.
  const void* descriptor() const { return descriptor_.data(); }

  const ImageShape& shape;
  const PixelFormat format;
  const Pixels pixels;

 private:
  void describeToKernels();

  Box deviceBox_{}, mappedBox_{};
  Storage descriptor_;
};
}  // namespace swell::opencl
