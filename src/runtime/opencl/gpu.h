#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "runtime/opencl/api.h"
#include "swell/device.h"

namespace swell::opencl {
constexpr cl_ulong kGlobalMemoryBytes = cl_ulong{4} << 30, kMaxAllocationBytes = cl_ulong{2} << 30;
/// Of a buffer, and so of a sub-buffer's origin: that of the largest type, long16.
constexpr size_t kBufferAlignment = 128;

/// The one device of the process: a simulator, and what its chip and the installed device library can do.
class Gpu {
 public:
  /// Throws CL_DEVICE_NOT_FOUND if it cannot be made, having said why once.
  static Gpu& get();

  swell_device* const simulator;
  const swell_device_info& info;
  /// What SWELL_OPENCL_FLAGS adds to each compilation.
  const std::vector<std::string> compilerFlags;
  /// A folder for ROCm's, a file for libclc, or empty.
  const std::string deviceLibrary;
  /// Only ROCm's has the functions of images, sub-groups, whole workgroups and the generic address space.
  const bool hasRocmLibrary;
  /// SWELL_OPENCL_ROUGH_TIME=1 spares a queue that profiles the timing model: an instruction takes a nanosecond.
  const bool hasRoughTime;

  bool hasImages() const { return info.has_images && hasRocmLibrary; }
  std::vector<std::string> extensions() const;
  /// The optional parts of OpenCL C 3.0.
  std::vector<std::string> languageFeatures() const;

  /// Modelled nanoseconds: the simulator's clock, and the time of all transfers so far.
  cl_ulong now() const { return swell_device_clock(simulator) + transferTime_; }
  /// Moves the clock on by the time that a copy or a fill takes, and returns that.
  cl_ulong spendOnTransfer(size_t bytes);

 private:
  explicit Gpu(swell_device* device);
  static Gpu* create();

  std::atomic<cl_ulong> transferTime_ = 0;
};

/// Memory that kernels can reach for as long as this lives.
class Storage {
 public:
  /// New, and zeroed unless the device sanitizes. A fault calls it "OpenCL's KIND number N".
  Storage(size_t size, const char* kind, size_t alignment = 0);
  /// The program's own.
  Storage(void* hostMemory, size_t size, const char* kind);
  Storage(const Storage&) = delete;
  ~Storage();

  uint8_t* data() const { return data_; }

 private:
  uint8_t* data_;
  size_t borrowedBytes_ = 0;
};

cl_platform_id platformHandle();
cl_device_id deviceHandle();
inline void checkDevice(cl_device_id device) { require(device == deviceHandle(), CL_INVALID_DEVICE); }
inline void checkDevices(std::span<const cl_device_id> devices) {
  for (const cl_device_id device : devices) checkDevice(device);
}
/// Throws unless a device of one of these types exists.
void requireDeviceOfType(cl_device_type types);
/// "OpenCL 3.0 Swell 1.2.3"
std::string versionText();
}  // namespace swell::opencl
