// Copying, filling and mapping images.
#include "runtime/opencl/image.h"

namespace swell::opencl {
namespace {
/// A part of an image that a command works on.
struct Selection {
  Selection(const Command& command, cl_mem handle, const size_t* origin, const size_t* region)
      : image(Image::usedBy(command, handle)),
        part(image->part(origin, region)),
        box(part.within(image->deviceBox())) {}

  Box onHost(const void* memory, size_t rowPitch, size_t slicePitch, cl_map_flags access) const {
    require(memory, CL_INVALID_VALUE);
    image->checkHostAccess(access);
    return image->hostBox(memory, rowPitch, slicePitch, part.extent, CL_INVALID_VALUE);
  }
  Box inBuffer(const Memory& buffer, size_t offset) const {
    require(image->parent.get() != &buffer, CL_INVALID_MEM_OBJECT);
    buffer.checkRange(offset, bytesIn(part.extent));
    return Box::packed(buffer.data + offset, part.extent);
  }

  const std::shared_ptr<Image> image;
  const ImagePart part;
  const Box box;
};

/// Null if the two are the same memory.
Work copyBetween(const Box& to, const Box& from, const Extent& extent) {
  if (to.start == from.start) return nullptr;
  return [=] {
    copyBox(to, from, extent);
    return Gpu::get().spendOnTransfer(bytesIn(extent));
  };
}
}  // namespace

extern "C" {
cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* host, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const Selection from(command, image, origin, region);
    enqueueCopy(command, CL_COMMAND_READ_IMAGE, from.onHost(host, rowPitch, slicePitch, CL_MAP_READ), from.box,
                from.part.extent, {from.image}, blocks);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* host,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const Selection to(command, image, origin, region);
    enqueueCopy(command, CL_COMMAND_WRITE_IMAGE, to.box, to.onHost(host, rowPitch, slicePitch, CL_MAP_WRITE),
                to.part.extent, {to.image}, blocks);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                          const size_t* targetOrigin, const size_t* region, cl_uint waitCount, const cl_event* waitList,
                          cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const Selection from(command, source, sourceOrigin, region);
    const Selection to(command, target, targetOrigin, region);
    require(from.image->format == to.image->format, CL_IMAGE_FORMAT_MISMATCH);
    // The rows of a 2D image may go to the layers of a 1D array, and back.
    Box box = to.box;
    if (to.part.extent != from.part.extent) std::swap(box.rowPitch, box.slicePitch);
    require(!overlap(box, from.box, from.part.extent), CL_MEM_COPY_OVERLAP);
    enqueueCopy(command, CL_COMMAND_COPY_IMAGE, box, from.box, from.part.extent, {from.image, to.image});
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem target, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const auto buffer = Memory::bufferUsedBy(command, target);
    const Selection from(command, image, origin, region);
    enqueueCopy(command, CL_COMMAND_COPY_IMAGE_TO_BUFFER, from.inBuffer(*buffer, offset), from.box, from.part.extent,
                {from.image, buffer});
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem source, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const auto buffer = Memory::bufferUsedBy(command, source);
    const Selection to(command, image, origin, region);
    enqueueCopy(command, CL_COMMAND_COPY_BUFFER_TO_IMAGE, to.box, to.inBuffer(*buffer, offset), to.part.extent,
                {to.image, buffer});
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const Selection to(command, image, origin, region);
    require(colour, CL_INVALID_VALUE);
    enqueueFill(command, CL_COMMAND_FILL_IMAGE, to.box, to.part.extent, to.image->format.encode(colour), to.image);
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags, const size_t* origin,
                        const size_t* region, size_t* rowPitch, size_t* slicePitch, cl_uint waitCount,
                        const cl_event* waitList, cl_event* event, cl_int* status) {
  return making(status, [&]() -> void* {
    const Command command(queue, waitCount, waitList, event);
    const auto [image, part, onDevice] = Selection(command, handle, origin, region);
    require(rowPitch && (slicePitch || !image->shape.hasSlices()), CL_INVALID_VALUE);
    image->checkHostAccess(flags);
    const Box shown = part.within(image->mappedBox());
    command.enqueue(
        CL_COMMAND_MAP_IMAGE,
        [keptAlive = image, copy = copyBetween(shown, onDevice, part.extent)] { return copy ? copy() : 0; }, blocks);
    image->addMapping(shown.start, flags == CL_MAP_READ ? nullptr : copyBetween(onDevice, shown, part.extent));
    *rowPitch = shown.rowPitch;
    if (slicePitch) *slicePitch = image->shape.hasSlices() ? shown.slicePitch : 0;
    return shown.start;
  });
}
}
}  // namespace swell::opencl
