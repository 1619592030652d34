#include "runtime/opencl/gpu.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "runtime/opencl/build_options.h"
#include "runtime/opencl/result.h"

namespace swell::opencl {
namespace {
/// The timing model has no bus, so transfers take a fixed time, and then go at a round 32 GB/s.
constexpr cl_ulong kTransferStartNanoseconds = 1000, kTransferBytesPerNanosecond = 32;

std::vector<std::string> flagsFromEnvironment() {
  const char* const text = std::getenv("SWELL_OPENCL_FLAGS");
  return splitWords(text ? text : "");
}

bool isSwitchedOn(const char* variable) {
  const char* const text = std::getenv(variable);
  return text && text == std::string_view("1");
}

std::string findDeviceLibrary(const swell_device_info& info, std::vector<std::string> flags) {
  flags.push_back(std::string("-mcpu=") + info.target_id);
  const Result found(swell_find_device_library("program.cl", FlagList(flags).get()));
  std::fputs(found.part(SWELL_MESSAGES).c_str(), stderr);
  return found.part(SWELL_OUTPUT);
}

std::string numbered(const char* kind) {
  static std::atomic<uint64_t> count = 0;
  return std::string("OpenCL's ") + kind + " number " + std::to_string(++count);
}
}  // namespace

Gpu::Gpu(swell_device* device)
    : simulator(device),
      info(*swell_device_describe(device)),
      compilerFlags(flagsFromEnvironment()),
      deviceLibrary(findDeviceLibrary(info, compilerFlags)),
      hasRocmLibrary(std::filesystem::is_directory(deviceLibrary)),
      hasRoughTime(isSwitchedOn("SWELL_OPENCL_ROUGH_TIME")) {}

Gpu* Gpu::create() {
  swell_device* device = nullptr;
  const Result made(swell_device_create(nullptr, SWELL_UNDER_EXEC, &device));
  std::fputs(made.part(SWELL_MESSAGES).c_str(), stderr);
  return device ? new Gpu(device) : nullptr;
}

Gpu& Gpu::get() {
  static Gpu* const instance = create();
  require(instance, CL_DEVICE_NOT_FOUND);
  return *instance;
}

std::vector<std::string> Gpu::extensions() const {
  std::vector<std::string> names = {"cl_khr_byte_addressable_store",
                                    "cl_khr_fp16",
                                    "cl_khr_fp64",
                                    "cl_khr_global_int32_base_atomics",
                                    "cl_khr_global_int32_extended_atomics",
                                    "cl_khr_local_int32_base_atomics",
                                    "cl_khr_local_int32_extended_atomics",
                                    "cl_khr_int64_base_atomics",
                                    "cl_khr_int64_extended_atomics"};
  if (hasRocmLibrary) names.insert(names.end(), {"cl_khr_subgroups", "cl_amd_media_ops", "cl_amd_media_ops2"});
  if (hasImages()) names.emplace_back("cl_khr_3d_image_writes");
  return names;
}

std::vector<std::string> Gpu::languageFeatures() const {
  std::vector<std::string> names = {"__opencl_c_fp64", "__opencl_c_int64", "__opencl_c_program_scope_global_variables"};
  if (hasRocmLibrary)
    names.insert(names.end(), {"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
                               "__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices",
                               "__opencl_c_generic_address_space", "__opencl_c_subgroups",
                               "__opencl_c_work_group_collective_functions"});
  if (hasImages())
    names.insert(names.end(), {"__opencl_c_images", "__opencl_c_3d_image_writes", "__opencl_c_read_write_images"});
  return names;
}

cl_ulong Gpu::spendOnTransfer(size_t bytes) {
  const cl_ulong time = kTransferStartNanoseconds + bytes / kTransferBytesPerNanosecond;
  transferTime_ += time;
  return time;
}

Storage::Storage(size_t size, const char* kind, size_t alignment)
    : data_(static_cast<uint8_t*>(
          swell_device_allocate_uninitialised(Gpu::get().simulator, size, alignment, numbered(kind).c_str()))) {
  require(data_, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

Storage::Storage(void* hostMemory, size_t size, const char* kind)
    : data_(static_cast<uint8_t*>(hostMemory)), borrowedBytes_(size) {
  require(swell_device_map(Gpu::get().simulator, data_, size, SWELL_READ_WRITE, numbered(kind).c_str()),
          CL_INVALID_HOST_PTR);
}

Storage::~Storage() {
  if (borrowedBytes_)
    swell_device_unmap(Gpu::get().simulator, data_, borrowedBytes_);
  else
    swell_device_free(Gpu::get().simulator, data_);
}
}  // namespace swell::opencl
