#include "runtime/opencl/context.h"

#include <cstdio>

#include "runtime/opencl/query.h"

namespace swell::opencl {
Context::Context(const cl_context_properties* list, Notify notify, void* userData)
    : properties(list, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}, CL_INVALID_PROPERTY),
      notify_(notify),
      userData_(userData) {
  const auto ours = reinterpret_cast<cl_context_properties>(platformHandle());
  require(properties.find(CL_CONTEXT_PLATFORM).value_or(ours) == ours, CL_INVALID_PLATFORM);
  const cl_context_properties synchronises = properties.find(CL_CONTEXT_INTEROP_USER_SYNC).value_or(CL_FALSE);
  require(synchronises == CL_FALSE || synchronises == CL_TRUE, CL_INVALID_PROPERTY);
  require(notify || !userData, CL_INVALID_VALUE);
}

void Context::report(const std::string& message) const {
  std::fputs(message.c_str(), stderr);
  if (notify_) notify_(message.c_str(), nullptr, 0, userData_);
}

void* Context::allocateShared(size_t size, size_t alignment) {
  auto storage = std::make_unique<Storage>(size, "shared allocation", alignment);
  void* const pointer = storage->data();
  const std::lock_guard lock(mutex_);
  shared_[reinterpret_cast<uintptr_t>(pointer)] = {std::move(storage), size};
  return pointer;
}

void Context::freeShared(void* pointer) {
  const std::lock_guard lock(mutex_);
  shared_.erase(reinterpret_cast<uintptr_t>(pointer));
}

size_t Context::sharedBytesAt(const void* pointer) const {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const std::lock_guard lock(mutex_);
  const auto after = shared_.upper_bound(address);
  if (after == shared_.begin()) return 0;
  const auto& [start, allocation] = *std::prev(after);
  return allocation.size - std::min(address - start, allocation.size);
}

extern "C" {
cl_context clCreateContext(const cl_context_properties* properties, cl_uint deviceCount, const cl_device_id* devices,
                           Context::Notify notify, void* userData, cl_int* status) {
  return making(status, [&] {
    const auto context = std::make_shared<Context>(properties, notify, userData);
    checkDevices(requiredList(devices, deviceCount));
    return context->publish();
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type types,
                                   Context::Notify notify, void* userData, cl_int* status) {
  return making(status, [&] {
    const auto context = std::make_shared<Context>(properties, notify, userData);
    requireDeviceOfType(types);
    return context->publish();
  });
}

cl_int clRetainContext(cl_context context) { return Context::retainHandle(context); }
cl_int clReleaseContext(cl_context context) { return Context::releaseHandle(context); }

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t room, void* place, size_t* size) {
  return guarded([&] {
    const auto context = Context::from(handle);
    const Query query{room, place, size};
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT: return query.value<cl_uint>(context->referenceCount());
      case CL_CONTEXT_NUM_DEVICES: return query.value<cl_uint>(1);
      case CL_CONTEXT_DEVICES: return query.value<cl_device_id>(deviceHandle());
      case CL_CONTEXT_PROPERTIES: return query.list(context->properties.words());
      default: query.unknown();
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context context, void (*callback)(cl_context, void*), void* userData) {
  return guarded([&] { Context::from(context)->destructorCallbacks.add(callback, context, userData); });
}
}
}  // namespace swell::opencl
