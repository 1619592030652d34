#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/opencl/api.h"

namespace swell::opencl {
/// What a handle points at. The loader reads it before the driver can check the handle, so it outlives its object.
struct HandleCell {
  const cl_icd_dispatch* table = &dispatchTable();
};

/// Something that the program holds by a handle. It lives while the program has a reference, or another object or a
/// command needs it. Handles are looked up and never followed, so a stale or made-up one only gives an error.
class Object : public std::enable_shared_from_this<Object> {
 public:
  Object() = default;
  Object(const Object&) = delete;
  virtual ~Object();

  /// The program's references.
  cl_uint referenceCount() const;
  void retain();
  /// False if the program had no reference. The caller must have one of its own.
  bool release();

 protected:
  static std::shared_ptr<Object> find(const void* handle);
  HandleCell* cell() const { return cell_; }

 private:
  HandleCell* cell_ = nullptr;  ///< from the first `retain` on
  cl_uint references_ = 0;
  std::shared_ptr<Object> heldByProgram_;
};

/// An object with its type of handle, and the error for a bad one.
template <class Self, class Handle, cl_int kInvalid>
class ObjectOf : public Object {
 public:
  static std::shared_ptr<Self> from(Handle handle, cl_int code = kInvalid) {
    std::shared_ptr<Self> object = std::dynamic_pointer_cast<Self>(find(handle));
    require(object != nullptr, code);
    return object;
  }
  static cl_int retainHandle(Handle handle) {
    return guarded([&] { from(handle)->retain(); });
  }
  static cl_int releaseHandle(Handle handle) {
    return guarded([&] { require(from(handle)->release(), kInvalid); });
  }

  Handle handle() const { return reinterpret_cast<Handle>(cell()); }
  /// Gives the program a reference.
  Handle publish() {
    retain();
    return handle();
  }

 protected:
  std::shared_ptr<Self> shared() { return std::static_pointer_cast<Self>(shared_from_this()); }
};

/// The program's functions to call when an object ends, the last one first.
class DestructorCallbacks {
 public:
  ~DestructorCallbacks() {
    for (; !callbacks_.empty(); callbacks_.pop_back()) callbacks_.back()();
  }
  template <class Handle>
  void add(void (*callback)(Handle, void*), Handle handle, void* userData) {
    require(callback, CL_INVALID_VALUE);
    const std::lock_guard lock(mutex_);
    callbacks_.emplace_back([=] { callback(handle, userData); });
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};
}  // namespace swell::opencl
