// The one platform, and how a program finds its device.
#include "runtime/opencl/gpu.h"
#include "runtime/opencl/object.h"
#include "runtime/opencl/query.h"

namespace swell::opencl {
namespace {
/// What null means is left to the driver: here, the only platform.
void checkPlatform(cl_platform_id platform) { require(!platform || platform == platformHandle(), CL_INVALID_PLATFORM); }

template <class Handle>
void listOnly(Handle only, cl_uint room, Handle* handles, cl_uint* count) {
  require(handles ? room > 0 : count != nullptr, CL_INVALID_VALUE);
  if (handles) *handles = only;
  if (count) *count = 1;
}

void describePlatform(cl_platform_info name, const Query& query) {
  switch (name) {
    case CL_PLATFORM_PROFILE: return query.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return query.text(versionText());
    case CL_PLATFORM_NUMERIC_VERSION: return query.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return query.text("Swell");
    case CL_PLATFORM_EXTENSIONS: return query.text("cl_khr_icd");
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return query.list(withVersion({"cl_khr_icd"}, CL_MAKE_VERSION(1, 0, 0)));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return query.value<cl_ulong>(0);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return query.text("SWELL");
    default: query.unknown();
  }
}
}  // namespace

cl_platform_id platformHandle() {
  static HandleCell cell;
  return reinterpret_cast<cl_platform_id>(&cell);
}

cl_device_id deviceHandle() {
  static HandleCell cell;
  return reinterpret_cast<cl_device_id>(&cell);
}

void requireDeviceOfType(cl_device_type types) {
  constexpr cl_device_type kOurs = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
  constexpr cl_device_type kKnown = kOurs | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(types == CL_DEVICE_TYPE_ALL || (types && !(types & ~kKnown)), CL_INVALID_DEVICE_TYPE);
  require(types & kOurs, CL_DEVICE_NOT_FOUND);
  Gpu::get();
}

std::string versionText() { return std::string("OpenCL 3.0 Swell ") + swell_version(); }

extern "C" {
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return guarded([&] { listOnly(platformHandle(), room, platforms, count); });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* place, size_t* size) {
  return guarded([&] {
    checkPlatform(platform);
    describePlatform(name, {room, place, size});
  });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type types, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  return guarded([&] {
    checkPlatform(platform);
    if (count) *count = 0;
    requireDeviceOfType(types);
    listOnly(deviceHandle(), room, devices, count);
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return guarded([&] { checkDevice(device); });
}

cl_int clReleaseDevice(cl_device_id device) { return clRetainDevice(device); }

// Clang is a process of its own, so there is nothing to unload.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return platform == platformHandle() ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
}
}  // namespace swell::opencl
