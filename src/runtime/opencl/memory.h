#pragma once

#include "runtime/opencl/box.h"
#include "runtime/opencl/queue.h"

namespace swell::opencl {
constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

/// What buffers and images have in common.
class Memory : public ObjectOf<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  /// A buffer with no memory yet. Checks the flags, and that they agree with `hostPointer`.
  Memory(std::shared_ptr<Context> context, cl_mem_flags flags, void* hostPointer);
  /// A view of `parent` from `offset` on. `flags` may only narrow the parent's.
  Memory(std::shared_ptr<Memory> parent, cl_mem_flags flags, size_t offset);

  /// These look a handle up for a command, and check its context.
  static std::shared_ptr<Memory> usedBy(const Command& command, cl_mem handle);
  static std::shared_ptr<Memory> bufferUsedBy(const Command& command, cl_mem handle);

  void checkRange(size_t start, size_t bytes) const { require(fits(start, bytes, size), CL_INVALID_VALUE); }
  /// Whether the host may read or write, as the flags of a map say it.
  void checkHostAccess(cl_map_flags access) const;

  /// Notes that the host has been given `pointer`. Unmapping it does `writeBack`, which may be null.
  void addMapping(void* pointer, Work writeBack);
  Work takeMapping(void* pointer);
  cl_uint mappingCount() const;

  const std::shared_ptr<Context> context;
  const std::shared_ptr<Memory> parent;
  const size_t offset = 0;
  const cl_mem_flags flags;
  /// Only with CL_MEM_USE_HOST_PTR.
  uint8_t* const hostPointer;
  /// The callbacks may free the host's memory, so they come after the storage's end.
  DestructorCallbacks destructorCallbacks;

  // These are set before the object is published.
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  Properties<cl_mem_properties> properties;
  std::optional<Storage> storage;
  uint8_t* data = nullptr;
  size_t size = 0;

 private:
  mutable std::mutex mutex_;
  std::multimap<void*, Work> mappings_;
};

void checkMemoryFlags(cl_mem_flags flags);
void checkMapFlags(cl_map_flags flags);
void checkMigrationFlags(cl_mem_migration_flags flags);
/// A copy of a fill's pattern, after checking that it divides the place and the size of the fill.
std::vector<uint8_t> fillPattern(const void* pattern, size_t patternBytes, size_t place, size_t bytes);

/// `keptAlive` are the objects that the boxes lie in.
void enqueueCopy(const Command& command, cl_command_type type, const Box& to, const Box& from, const Extent& extent,
                 std::array<std::shared_ptr<Memory>, 2> keptAlive, cl_bool blocks = CL_FALSE);
void enqueueFill(const Command& command, cl_command_type type, const Box& to, const Extent& extent,
                 std::vector<uint8_t> pattern, std::shared_ptr<Memory> keptAlive);
}  // namespace swell::opencl
