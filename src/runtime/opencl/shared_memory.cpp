// Shared virtual memory. The device has the host's addresses anyway, so coarse and fine grain are the same.
#include "runtime/opencl/memory.h"

namespace swell::opencl {
namespace {
/// The host's own memory may be copied too, so only a range that starts in an allocation can be checked.
void checkSharedRange(const Command& command, const void* pointer, size_t size) {
  require(pointer, CL_INVALID_VALUE);
  const size_t room = command.queue->context->sharedBytesAt(pointer);
  require(!room || size <= room, CL_INVALID_VALUE);
}
}  // namespace

extern "C" {
void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return making(nullptr, [&] {
    require(!(flags & ~(kKernelAccessFlags | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)), CL_INVALID_VALUE);
    require(hasAtMostOne(flags, kKernelAccessFlags), CL_INVALID_VALUE);
    require(!(flags & CL_MEM_SVM_ATOMICS) || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_INVALID_VALUE);
    require(size && size <= kMaxAllocationBytes, CL_INVALID_VALUE);
    return Context::from(context)->allocateShared(size, alignment);
  });
}

void clSVMFree(cl_context context, void* pointer) {
  guarded([&] { Context::from(context)->freeShared(pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void* list[],
                        void (*freeThem)(cl_command_queue, cl_uint, void*[], void*), void* userData, cl_uint waitCount,
                        const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const auto given = optionalList(list, count);
    const Work work = [=, context = command.queue->context,
                       pointers = std::vector(given.begin(), given.end())]() mutable -> cl_ulong {
      if (freeThem)
        freeThem(queue, count, pointers.data(), userData);
      else
        for (void* const pointer : pointers) context->freeShared(pointer);
      return 0;
    };
    command.enqueue(CL_COMMAND_SVM_FREE, work);
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void* target, const void* source, size_t size,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    checkSharedRange(command, target, size);
    checkSharedRange(command, source, size);
    const Extent extent{size, 1, 1};
    const Box to = Box::packed(target, extent), from = Box::packed(source, extent);
    require(!overlap(to, from, extent), CL_MEM_COPY_OVERLAP);
    enqueueCopy(command, CL_COMMAND_SVM_MEMCPY, to, from, extent, {}, blocks);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* target, const void* pattern, size_t patternBytes, size_t size,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    checkSharedRange(command, target, size);
    enqueueFill(command, CL_COMMAND_SVM_MEMFILL, {static_cast<uint8_t*>(target)}, {size, 1, 1},
                fillPattern(pattern, patternBytes, reinterpret_cast<uintptr_t>(target), size), nullptr);
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void* pointer, size_t size,
                       cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    require(size, CL_INVALID_VALUE);
    checkSharedRange(command, pointer, size);
    checkMapFlags(flags);
    command.enqueue(CL_COMMAND_SVM_MAP, nullptr, blocks);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    require(pointer, CL_INVALID_VALUE);
    command.enqueue(CL_COMMAND_SVM_UNMAP, nullptr);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    require(count && pointers, CL_INVALID_VALUE);
    for (cl_uint index = 0; index < count; ++index) {
      const size_t room = command.queue->context->sharedBytesAt(pointers[index]);
      require(room && (!sizes || sizes[index] <= room), CL_INVALID_VALUE);
    }
    checkMigrationFlags(flags);
    command.enqueue(CL_COMMAND_SVM_MIGRATE_MEM, nullptr);
  });
}
}
}  // namespace swell::opencl
