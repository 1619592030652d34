#include "runtime/opencl/memory.h"

#include "runtime/opencl/query.h"

namespace swell::opencl {
namespace {
constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlacementFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr cl_map_flags kWritingMaps = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

cl_mem_flags inheritedFlags(cl_mem_flags own, cl_mem_flags parent) {
  checkMemoryFlags(own);
  require(!(own & kPlacementFlags), CL_INVALID_VALUE);
  const cl_mem_flags kernelAccess = own & kKernelAccessFlags, hostAccess = own & kHostAccessFlags;
  const cl_mem_flags kernelLimit = parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY),
                     hostLimit = parent & kHostAccessFlags;
  require(!kernelAccess || !kernelLimit || kernelAccess == kernelLimit, CL_INVALID_VALUE);
  require(!hostAccess || !hostLimit || hostAccess == hostLimit || hostAccess == CL_MEM_HOST_NO_ACCESS,
          CL_INVALID_VALUE);
  if (!kernelAccess) own |= parent & kKernelAccessFlags;
  if (!hostAccess) own |= hostLimit;
  return own | (parent & kPlacementFlags);
}

void describeMemory(const Memory& memory, cl_mem_info name, const Query& query) {
  switch (name) {
    case CL_MEM_TYPE: return query.value<cl_mem_object_type>(memory.type);
    case CL_MEM_FLAGS: return query.value<cl_mem_flags>(memory.flags);
    case CL_MEM_SIZE: return query.value<size_t>(memory.size);
    case CL_MEM_HOST_PTR: return query.value<void*>(memory.hostPointer);
    case CL_MEM_MAP_COUNT: return query.value<cl_uint>(memory.mappingCount());
    case CL_MEM_REFERENCE_COUNT: return query.value<cl_uint>(memory.referenceCount());
    case CL_MEM_CONTEXT: return query.value<cl_context>(memory.context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return query.value<cl_mem>(memory.parent ? memory.parent->handle() : nullptr);
    case CL_MEM_OFFSET: return query.value<size_t>(memory.offset);
    case CL_MEM_USES_SVM_POINTER: return query.value<cl_bool>(memory.context->sharedBytesAt(memory.hostPointer) > 0);
    case CL_MEM_PROPERTIES: return query.list(memory.properties.words());
    default: query.unknown();
  }
}
}  // namespace

void checkMemoryFlags(cl_mem_flags flags) {
  require(!(flags & ~(kKernelAccessFlags | kHostAccessFlags | kPlacementFlags)), CL_INVALID_VALUE);
  require(hasAtMostOne(flags, kKernelAccessFlags) && hasAtMostOne(flags, kHostAccessFlags), CL_INVALID_VALUE);
  require(!(flags & CL_MEM_USE_HOST_PTR) || hasAtMostOne(flags, kPlacementFlags), CL_INVALID_VALUE);
}

void checkMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || !(flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}),
          CL_INVALID_VALUE);
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  require(!(flags & ~cl_bitfield{CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}),
          CL_INVALID_VALUE);
}

Memory::Memory(std::shared_ptr<Context> context, cl_mem_flags flags, void* hostPointer)
    : context(std::move(context)),
      flags(flags ? flags : CL_MEM_READ_WRITE),
      hostPointer(flags & CL_MEM_USE_HOST_PTR ? static_cast<uint8_t*>(hostPointer) : nullptr) {
  checkMemoryFlags(flags);
  const bool needsPointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  require(needsPointer == (hostPointer != nullptr), CL_INVALID_HOST_PTR);
}

Memory::Memory(std::shared_ptr<Memory> whole, cl_mem_flags flags, size_t offset)
    : context(whole->context),
      parent(std::move(whole)),
      offset(offset),
      flags(inheritedFlags(flags, parent->flags)),
      hostPointer(parent->hostPointer ? parent->hostPointer + offset : nullptr),
      data(parent->data + offset) {}

std::shared_ptr<Memory> Memory::usedBy(const Command& command, cl_mem handle) {
  auto memory = from(handle);
  command.checkContext(*memory->context);
  return memory;
}

std::shared_ptr<Memory> Memory::bufferUsedBy(const Command& command, cl_mem handle) {
  auto memory = usedBy(command, handle);
  require(memory->type == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
  return memory;
}

void Memory::checkHostAccess(cl_map_flags access) const {
  checkMapFlags(access);
  if (access & CL_MAP_READ) require(!(flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
  if (access & kWritingMaps) require(!(flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
}

void Memory::addMapping(void* pointer, Work writeBack) {
  const std::lock_guard lock(mutex_);
  mappings_.emplace(pointer, std::move(writeBack));
}

Work Memory::takeMapping(void* pointer) {
  const std::lock_guard lock(mutex_);
  auto mapping = mappings_.extract(pointer);
  require(!mapping.empty(), CL_INVALID_VALUE);
  return std::move(mapping.mapped());
}

cl_uint Memory::mappingCount() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

std::vector<uint8_t> fillPattern(const void* pattern, size_t patternBytes, size_t place, size_t bytes) {
  require(pattern && std::has_single_bit(patternBytes) && patternBytes <= sizeof(cl_long16), CL_INVALID_VALUE);
  require(place % patternBytes == 0 && bytes % patternBytes == 0, CL_INVALID_VALUE);
  const auto* const first = static_cast<const uint8_t*>(pattern);
  return {first, first + patternBytes};
}

void enqueueCopy(const Command& command, cl_command_type type, const Box& to, const Box& from, const Extent& extent,
                 std::array<std::shared_ptr<Memory>, 2> keptAlive, cl_bool blocks) {
  command.enqueueTransfer(
      type, bytesIn(extent), [=, keptAlive = std::move(keptAlive)] { copyBox(to, from, extent); }, blocks);
}

void enqueueFill(const Command& command, cl_command_type type, const Box& to, const Extent& extent,
                 std::vector<uint8_t> pattern, std::shared_ptr<Memory> keptAlive) {
  command.enqueueTransfer(type, bytesIn(extent),
                          [=, keptAlive = std::move(keptAlive)] { fillBox(to, extent, pattern); });
}

extern "C" {
cl_int clRetainMemObject(cl_mem memory) { return Memory::retainHandle(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return Memory::releaseHandle(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t room, void* place, size_t* size) {
  return guarded([&] { describeMemory(*Memory::from(memory), name, {room, place, size}); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void (*callback)(cl_mem, void*), void* userData) {
  return guarded([&] { Memory::from(memory)->destructorCallbacks.add(callback, memory, userData); });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    const auto memory = Memory::usedBy(command, handle);
    command.enqueue(CL_COMMAND_UNMAP_MEM_OBJECT,
                    [memory, writeBack = memory->takeMapping(pointer)] { return writeBack ? writeBack() : 0; });
  });
}

// The host and the device have one memory, so nothing has to move.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return guarded([&] {
    const Command command(queue, waitCount, waitList, event);
    for (const cl_mem memory : requiredList(objects, count)) Memory::usedBy(command, memory);
    checkMigrationFlags(flags);
    command.enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, nullptr);
  });
}
}
}  // namespace swell::opencl
