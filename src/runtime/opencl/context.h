#pragma once

#include <map>

#include "runtime/opencl/gpu.h"
#include "runtime/opencl/object.h"
#include "runtime/opencl/properties.h"

namespace swell::opencl {
class Context : public ObjectOf<Context, cl_context, CL_INVALID_CONTEXT> {
 public:
  using Notify = void (*)(const char* message, const void* details, size_t detailBytes, void* userData);
  Context(const cl_context_properties* list, Notify notify, void* userData);

  /// Tells the user and the program of a fault.
  void report(const std::string& message) const;

  /// Shared virtual memory, which belongs to its context.
  void* allocateShared(size_t size, size_t alignment);
  void freeShared(void* pointer);
  /// From `pointer` to the end of the shared allocation that holds it; 0 if there is none.
  size_t sharedBytesAt(const void* pointer) const;

  const Properties<cl_context_properties> properties;
  DestructorCallbacks destructorCallbacks;

 private:
  struct SharedAllocation {
    std::unique_ptr<Storage> storage;
    size_t size;
  };

  const Notify notify_;
  void* const userData_;
  mutable std::mutex mutex_;
  std::map<uintptr_t, SharedAllocation> shared_;
};
}  // namespace swell::opencl
