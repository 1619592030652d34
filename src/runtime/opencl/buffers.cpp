// Buffers, sub-buffers, and the commands on them. A buffer is the host's memory, so a map only gives its address.
#include <cstring>

#include "runtime/opencl/memory.h"

namespace swell::opencl {
namespace {
/// One side of a rectangular copy, as the program gives it. A pitch of 0 means no gap.
struct Rectangle {
  Extent origin{};
  size_t rowPitch = 0, slicePitch = 0;
};

Rectangle rectangleAt(const size_t* origin, size_t rowPitch, size_t slicePitch) {
  require(origin, CL_INVALID_VALUE);
  return {{origin[0], origin[1], origin[2]}, rowPitch, slicePitch};
}

Extent extentOf(const size_t* region) {
  require(region && region[0] && region[1] && region[2], CL_INVALID_VALUE);
  return {region[0], region[1], region[2]};
}

Box boxIn(const void* memory, size_t memoryBytes, const Rectangle& rectangle, const Extent& extent) {
  require(memory, CL_INVALID_VALUE);
  const size_t rowPitch = rectangle.rowPitch ? rectangle.rowPitch : std::max<size_t>(extent[0], 1);
  const size_t leastSlicePitch = offsetOf({0, extent[1], 0}, rowPitch, 0);
  const size_t slicePitch = rectangle.slicePitch ? rectangle.slicePitch : leastSlicePitch;
  require(rowPitch >= extent[0] && slicePitch >= leastSlicePitch && slicePitch % rowPitch == 0, CL_INVALID_VALUE);
  const size_t start = offsetOf(rectangle.origin, rowPitch, slicePitch);
  const size_t span = offsetOf({extent[0], extent[1] - 1, extent[2] - 1}, rowPitch, slicePitch);
  require(fits(start, span, memoryBytes), CL_INVALID_VALUE);
  return {Box::packed(memory, extent).start + start, rowPitch, slicePitch};
}

enum class Direction : uint8_t { ToHost, ToBuffer };

void enqueueHostCopy(const Command& command, cl_command_type type, Direction direction, cl_mem handle,
                     const Rectangle& inBuffer, const void* host, const Rectangle& inHost, const Extent& extent,
                     cl_bool blocks) {
  const auto buffer = Memory::bufferUsedBy(command, handle);
  Box to = boxIn(buffer->data, buffer->size, inBuffer, extent), from = boxIn(host, PTRDIFF_MAX, inHost, extent);
  buffer->checkHostAccess(direction == Direction::ToHost ? CL_MAP_READ : CL_MAP_WRITE);
  if (direction == Direction::ToHost) std::swap(to, from);
  enqueueCopy(command, type, to, from, extent, {buffer}, blocks);
}

void enqueueBufferCopy(const Command& command, cl_command_type type, cl_mem sourceHandle, const Rectangle& inSource,
                       cl_mem targetHandle, const Rectangle& inTarget, const Extent& extent) {
  const auto source = Memory::bufferUsedBy(command, sourceHandle), target = Memory::bufferUsedBy(command, targetHandle);
  const Box from = boxIn(source->data, source->size, inSource, extent);
  const Box to = boxIn(target->data, target->size, inTarget, extent);
  require(source != target || from.rowPitch == to.rowPitch || from.slicePitch == to.slicePitch, CL_INVALID_VALUE);
  require(!overlap(to, from, extent), CL_MEM_COPY_OVERLAP);
  enqueueCopy(command, type, to, from, extent, {source, target});
}
}  // namespace

extern "C" {
cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* hostPointer, cl_int* status) {
  return making(status, [&] {
    const auto buffer = std::make_shared<Memory>(Context::from(context), flags, hostPointer);
    buffer->properties = {properties, {}, CL_INVALID_PROPERTY};
    require(size && size <= kMaxAllocationBytes, CL_INVALID_BUFFER_SIZE);
    if (buffer->hostPointer) {
      const size_t sharedBytes = buffer->context->sharedBytesAt(hostPointer);
      require(!sharedBytes || size <= sharedBytes, CL_INVALID_BUFFER_SIZE);
      buffer->storage.emplace(hostPointer, size, "buffer");
    } else {
      buffer->storage.emplace(size, "buffer");
    }
    buffer->data = buffer->storage->data();
    buffer->size = size;
    if (flags & CL_MEM_COPY_HOST_PTR) std::memcpy(buffer->data, hostPointer, size);
    return buffer->publish();
  });
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer, cl_int* status) {
  return clCreateBufferWithProperties(context, nullptr, flags, size, hostPointer, status);
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* description,
                         cl_int* status) {
  return making(status, [&] {
    const auto whole = Memory::from(handle);
    require(whole->type == CL_MEM_OBJECT_BUFFER && !whole->parent, CL_INVALID_MEM_OBJECT);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && description, CL_INVALID_VALUE);
    const auto& region = *static_cast<const cl_buffer_region*>(description);
    require(region.size, CL_INVALID_BUFFER_SIZE);
    whole->checkRange(region.origin, region.size);
    const auto part = std::make_shared<Memory>(whole, flags, region.origin);
    require(region.origin % kBufferAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    part->size = region.size;
    return part->publish();
  });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void* host, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    enqueueHostCopy({queue, waitCount, waitList, event}, CL_COMMAND_READ_BUFFER, Direction::ToHost, buffer, {{offset}},
                    host, {}, {size, 1, 1}, blocks);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void* host, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    enqueueHostCopy({queue, waitCount, waitList, event}, CL_COMMAND_WRITE_BUFFER, Direction::ToBuffer, buffer,
                    {{offset}}, host, {}, {size, 1, 1}, blocks);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                           size_t targetOffset, size_t size, cl_uint waitCount, const cl_event* waitList,
                           cl_event* event) {
  return guarded([&] {
    enqueueBufferCopy({queue, waitCount, waitList, event}, CL_COMMAND_COPY_BUFFER, source, {{sourceOffset}}, target,
                      {{targetOffset}}, {size, 1, 1});
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                               const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void* host, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    enqueueHostCopy({queue, waitCount, waitList, event}, CL_COMMAND_READ_BUFFER_RECT, Direction::ToHost, buffer,
                    rectangleAt(origin, rowPitch, slicePitch), host,
                    rectangleAt(hostOrigin, hostRowPitch, hostSlicePitch), extentOf(region), blocks);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                                const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void* host, cl_uint waitCount,
                                const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    enqueueHostCopy({queue, waitCount, waitList, event}, CL_COMMAND_WRITE_BUFFER_RECT, Direction::ToBuffer, buffer,
                    rectangleAt(origin, rowPitch, slicePitch), host,
                    rectangleAt(hostOrigin, hostRowPitch, hostSlicePitch), extentOf(region), blocks);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                               const size_t* targetOrigin, const size_t* region, size_t sourceRowPitch,
                               size_t sourceSlicePitch, size_t targetRowPitch, size_t targetSlicePitch,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    enqueueBufferCopy({queue, waitCount, waitList, event}, CL_COMMAND_COPY_BUFFER_RECT, source,
                      rectangleAt(sourceOrigin, sourceRowPitch, sourceSlicePitch), target,
                      rectangleAt(targetOrigin, targetRowPitch, targetSlicePitch), extentOf(region));
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void* pattern, size_t patternBytes,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const auto buffer = Memory::bufferUsedBy(command, handle);
    buffer->checkRange(offset, size);
    enqueueFill(command, CL_COMMAND_FILL_BUFFER, {buffer->data + offset}, {size, 1, 1},
                fillPattern(pattern, patternBytes, offset, size), buffer);
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* status) {
  return making(status, [&]() -> void* {
    const Command command(queue, waitCount, waitList, event);
    const auto buffer = Memory::bufferUsedBy(command, handle);
    require(size, CL_INVALID_VALUE);
    buffer->checkRange(offset, size);
    buffer->checkHostAccess(flags);
    command.enqueue(CL_COMMAND_MAP_BUFFER, nullptr, blocks);
    buffer->addMapping(buffer->data + offset, nullptr);
    return buffer->data + offset;
  });
}
}
}  // namespace swell::opencl
