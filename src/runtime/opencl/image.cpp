#include "runtime/opencl/image.h"

#include "runtime/opencl/descriptors.h"
#include "runtime/opencl/query.h"

namespace swell::opencl {
namespace {
constexpr ImageShape kShapes[] = {
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", 0, 1, false},
    {CL_MEM_OBJECT_IMAGE1D, "image1d_t", 8, 1, false},
    {CL_MEM_OBJECT_IMAGE2D, "image2d_t", 9, 2, false},
    {CL_MEM_OBJECT_IMAGE3D, "image3d_t", 10, 3, false},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 12, 1, true},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 13, 2, true},
};

Pixels checkedSize(const ImageShape& shape, const cl_image_desc& description) {
  require(!description.num_mip_levels && !description.num_samples, CL_INVALID_IMAGE_DESCRIPTOR);
  Pixels pixels{description.image_width, 1, 1}, limits{kMaxImageSide, kMaxImageSide, kMaxImageLayers};
  if (shape.dimensions >= 2) pixels[1] = description.image_height;
  if (shape.isArray) pixels[2] = description.image_array_size;
  if (shape.dimensions == 3) {
    pixels[2] = description.image_depth;
    limits.fill(kMaxVolumeSide);
  }
  if (shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) limits[0] = kMaxBufferImagePixels;
  for (unsigned axis = 0; axis < 3; ++axis)
    require(pixels[axis] && pixels[axis] <= limits[axis], CL_INVALID_IMAGE_SIZE);
  return pixels;
}

void describeImage(const Image& image, cl_image_info name, const Query& query) {
  const ImageShape& shape = image.shape;
  switch (name) {
    case CL_IMAGE_FORMAT: return query.value<cl_image_format>({image.format.order.code, image.format.type.code});
    case CL_IMAGE_ELEMENT_SIZE: return query.value<size_t>(image.format.bytes());
    case CL_IMAGE_ROW_PITCH: return query.value<size_t>(image.mappedBox().rowPitch);
    case CL_IMAGE_SLICE_PITCH: return query.value<size_t>(shape.hasSlices() ? image.mappedBox().slicePitch : 0);
    case CL_IMAGE_WIDTH: return query.value<size_t>(image.pixels[0]);
    case CL_IMAGE_HEIGHT: return query.value<size_t>(shape.dimensions >= 2 ? image.pixels[1] : 0);
    case CL_IMAGE_DEPTH: return query.value<size_t>(shape.dimensions == 3 ? image.pixels[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return query.value<size_t>(shape.isArray ? image.pixels[2] : 0);
    case CL_IMAGE_BUFFER: return query.value<cl_mem>(image.parent ? image.parent->handle() : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return query.value<cl_uint>(0);
    default: query.unknown();
  }
}

std::shared_ptr<Image> createImage(std::shared_ptr<Context> context, cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc* description, void* hostMemory) {
  require(Gpu::get().hasImages(), CL_INVALID_OPERATION);
  checkMemoryFlags(flags);
  const PixelFormat pixelFormat = PixelFormat::from(format);
  require(description, CL_INVALID_IMAGE_DESCRIPTOR);
  if (description->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    require(!description->buffer,
            description->image_type == CL_MEM_OBJECT_IMAGE2D ? CL_INVALID_OPERATION : CL_INVALID_IMAGE_DESCRIPTOR);
    return std::make_shared<Image>(std::move(context), flags, pixelFormat, *description, hostMemory);
  }
  const auto buffer = Memory::from(description->buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  require(buffer->type == CL_MEM_OBJECT_BUFFER && buffer->context == context, CL_INVALID_IMAGE_DESCRIPTOR);
  require(!hostMemory, CL_INVALID_HOST_PTR);
  return std::make_shared<Image>(buffer, flags, pixelFormat, *description);
}
}  // namespace

const ImageShape& ImageShape::of(cl_mem_object_type type, cl_int code) {
  const auto* const shape = std::ranges::find(kShapes, type, &ImageShape::type);
  require(shape != std::end(kShapes), code);
  return *shape;
}

std::shared_ptr<Image> Image::from(cl_mem handle) {
  auto image = std::dynamic_pointer_cast<Image>(Memory::from(handle));
  require(image != nullptr, CL_INVALID_MEM_OBJECT);
  return image;
}

std::shared_ptr<Image> Image::usedBy(const Command& command, cl_mem handle) {
  auto image = from(handle);
  command.checkContext(*image->context);
  return image;
}

Image::Image(std::shared_ptr<Context> context, cl_mem_flags flags, PixelFormat format, const cl_image_desc& description,
             void* hostMemory)
    : Memory(std::move(context), flags, hostMemory),
      shape(ImageShape::of(description.image_type, CL_INVALID_IMAGE_DESCRIPTOR)),
      format(format),
      pixels(checkedSize(shape, description)),
      descriptor_(sizeof(ImageDescriptor), "image descriptor") {
  const Extent extent{pixels[0] * format.bytes(), pixels[1], pixels[2]};
  const size_t givenSlicePitch = shape.hasSlices() ? description.image_slice_pitch : 0;
  require(hostMemory || (!description.image_row_pitch && !givenSlicePitch), CL_INVALID_IMAGE_DESCRIPTOR);
  const Box onHost =
      hostBox(hostMemory, description.image_row_pitch, givenSlicePitch, extent, CL_INVALID_IMAGE_DESCRIPTOR);
  require(onHost.rowPitch % format.bytes() == 0 && onHost.slicePitch % onHost.rowPitch == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  require(bytesIn(extent) <= kMaxAllocationBytes, CL_INVALID_IMAGE_SIZE);

  const size_t rowPitch = linearRowPitch(pixels[0], format), slicePitch = rowPitch * pixels[1];
  data = storage.emplace(slicePitch * pixels[2], "image").data();
  deviceBox_ = {data, rowPitch, slicePitch};
  mappedBox_ = hostPointer ? onHost : deviceBox_;
  if (hostMemory) copyBox(deviceBox_, onHost, extent);
  describeToKernels();
}

Image::Image(std::shared_ptr<Memory> buffer, cl_mem_flags flags, PixelFormat format, const cl_image_desc& description)
    : Memory(std::move(buffer), flags, 0),
      shape(ImageShape::of(description.image_type, CL_INVALID_IMAGE_DESCRIPTOR)),
      format(format),
      pixels(checkedSize(shape, description)),
      descriptor_(sizeof(ImageDescriptor), "image descriptor") {
  const size_t bytes = pixels[0] * format.bytes();
  require(bytes <= parent->size, CL_INVALID_IMAGE_DESCRIPTOR);
  deviceBox_ = mappedBox_ = {data, bytes, bytes};
  describeToKernels();
}

void Image::describeToKernels() {
  type = shape.type;
  size = mappedBox_.slicePitch * pixels[2];
  const ImageDescriptor words = makeImageDescriptor(*this);
  std::memcpy(descriptor_.data(), words.data(), sizeof words);
}

ImagePart Image::part(const size_t* origin, const size_t* region) const {
  require(origin && region, CL_INVALID_VALUE);
  ImagePart part{{origin[0], origin[1], origin[2]}, {region[0], region[1], region[2]}};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(part.origin[1], part.origin[2]);
    std::swap(part.extent[1], part.extent[2]);
  }
  for (unsigned axis = 0; axis < 3; ++axis)
    require(part.extent[axis] && fits(part.origin[axis], part.extent[axis], pixels[axis]), CL_INVALID_VALUE);
  part.origin[0] *= format.bytes();
  part.extent[0] *= format.bytes();
  return part;
}

Box Image::hostBox(const void* memory, size_t rowPitch, size_t slicePitch, const Extent& extent, cl_int code) const {
  Box box = Box::packed(memory, extent);
  if (rowPitch) box.rowPitch = rowPitch;
  const size_t leastSlicePitch = offsetOf({0, extent[1], 0}, box.rowPitch, 0, code);
  box.slicePitch = slicePitch && shape.hasSlices() ? slicePitch : leastSlicePitch;
  require(box.rowPitch >= extent[0] && box.slicePitch >= leastSlicePitch, code);
  require(offsetOf({0, 0, extent[2]}, 0, box.slicePitch, code) <= PTRDIFF_MAX, code);
  return box;
}

extern "C" {
cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* hostMemory,
                                   cl_int* status) {
  return making(status, [&] {
    const auto image = createImage(Context::from(context), flags, format, description, hostMemory);
    image->properties = {properties, {}, CL_INVALID_PROPERTY};
    return image->publish();
  });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* hostMemory, cl_int* status) {
  return clCreateImageWithProperties(context, nullptr, flags, format, description, hostMemory, status);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostMemory, cl_int* status) {
  const cl_image_desc description{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height, .image_row_pitch = rowPitch};
  return clCreateImage(context, flags, format, &description, hostMemory, status);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostMemory,
                       cl_int* status) {
  const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE3D,
                                  .image_width = width,
                                  .image_height = height,
                                  .image_depth = depth,
                                  .image_row_pitch = rowPitch,
                                  .image_slice_pitch = slicePitch};
  return clCreateImage(context, flags, format, &description, hostMemory, status);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                  cl_image_format* formats, cl_uint* count) {
  return guarded([&] {
    Context::from(context);
    checkMemoryFlags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
    ImageShape::of(type, CL_INVALID_VALUE);
    require(room || !formats, CL_INVALID_VALUE);
    const auto offered = Gpu::get().hasImages() ? PixelFormat::all() : std::vector<cl_image_format>();
    if (formats) std::copy_n(offered.begin(), std::min<size_t>(room, offered.size()), formats);
    if (count) *count = offered.size();
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void* place, size_t* size) {
  return guarded([&] { describeImage(*Image::from(image), name, {room, place, size}); });
}
}
}  // namespace swell::opencl
