// clGetDeviceInfo. Each function answers for one subject, and hands any other name to the next.
#include "runtime/opencl/gpu.h"
#include "runtime/opencl/image.h"
#include "runtime/opencl/query.h"
#include "runtime/opencl/queue.h"

namespace swell::opencl {
namespace {
constexpr cl_uint kAmdVendorId = 0x1002;
/// What clang allows a kernel that does not state its size.
constexpr size_t kUsualWorkgroupLimit = 256;
/// Programs size their grids by this, and a small grid is simulated sooner.
constexpr cl_uint kComputeUnits = 4;

void describeWhatIsNotOffered(cl_device_info name, const Query& query) {
  switch (name) {
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_PIPE_SUPPORT: return query.value<cl_bool>(CL_FALSE);
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:  // these two are of 2D images over buffers
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return query.value<cl_uint>(0);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return query.value<cl_bitfield>(0);
    case CL_DEVICE_PARENT_DEVICE: return query.value<cl_device_id>(nullptr);
    case CL_DEVICE_PARTITION_PROPERTIES: return query.value<cl_device_partition_property>(0);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS: return query.text("");
    case CL_DEVICE_PARTITION_TYPE:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return query.emptyList();
    default: query.unknown();
  }
}

void describeImages(const Gpu& gpu, cl_device_info name, const Query& query) {
  const auto ifOffered = [&](size_t limit) { return gpu.hasImages() ? limit : 0; };
  switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT: return query.value<cl_bool>(gpu.hasImages());
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return query.value<cl_uint>(ifOffered(128));
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return query.value<cl_uint>(ifOffered(64));
    case CL_DEVICE_MAX_SAMPLERS: return query.value<cl_uint>(ifOffered(16));
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return query.value<size_t>(ifOffered(kMaxImageSide));
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return query.value<size_t>(ifOffered(kMaxVolumeSide));
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return query.value<size_t>(ifOffered(kMaxImageLayers));
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return query.value<size_t>(ifOffered(kMaxBufferImagePixels));
    default: return describeWhatIsNotOffered(name, query);
  }
}

void describeMemory(const Gpu& gpu, cl_device_info name, const Query& query) {
  constexpr cl_bitfield kLeastAtomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
  constexpr cl_bitfield kAllAtomics = kLeastAtomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
                                      CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  const cl_bitfield atomics = gpu.hasRocmLibrary ? kAllAtomics : kLeastAtomics;
  switch (name) {
    case CL_DEVICE_ADDRESS_BITS: return query.value<cl_uint>(64);
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return query.value<cl_bool>(CL_TRUE);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return query.value<cl_ulong>(kGlobalMemoryBytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return query.value<cl_ulong>(kMaxAllocationBytes);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return query.value<size_t>(size_t{256} << 20);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return query.value<cl_uint>(8);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return query.value<cl_uint>(kBufferAlignment * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return query.value<cl_uint>(kBufferAlignment);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return query.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return query.value<cl_uint>(64);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return query.value<cl_ulong>(16 << 10);
    case CL_DEVICE_LOCAL_MEM_TYPE: return query.value<cl_device_local_mem_type>(CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return query.value<cl_ulong>(gpu.info.max_lds_bytes);
    case CL_DEVICE_SVM_CAPABILITIES:
      return query.value<cl_bitfield>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                      CL_DEVICE_SVM_ATOMICS);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return query.value<cl_uint>(0);  // the type's own
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return query.value<cl_bitfield>(atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: return query.value<cl_bitfield>(atomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL);
    default: return describeImages(gpu, name, query);
  }
}

void describeLanguage(const Gpu& gpu, cl_device_info name, const Query& query) {
  constexpr cl_device_fp_config kIeee =
      CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  switch (name) {
    case CL_DEVICE_OPENCL_C_VERSION: return query.text("OpenCL C 1.2 Swell");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      return query.list(std::vector{
          namedVersion("OpenCL C", CL_MAKE_VERSION(1, 0, 0)), namedVersion("OpenCL C", CL_MAKE_VERSION(1, 1, 0)),
          namedVersion("OpenCL C", CL_MAKE_VERSION(1, 2, 0)), namedVersion("OpenCL C", CL_MAKE_VERSION(3, 0, 0))});
    case CL_DEVICE_OPENCL_C_FEATURES: return query.list(withVersion(gpu.languageFeatures(), CL_MAKE_VERSION(3, 0, 0)));
    case CL_DEVICE_EXTENSIONS: return query.text(joined(gpu.extensions(), ' '));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return query.list(withVersion(gpu.extensions(), CL_MAKE_VERSION(1, 0, 0)));
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return query.value<cl_bool>(gpu.hasRocmLibrary);
    case CL_DEVICE_SINGLE_FP_CONFIG: return query.value<cl_bitfield>(kIeee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG: return query.value<cl_bitfield>(kIeee);
    // As many as fill a register.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return query.value<cl_uint>(4);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return query.value<cl_uint>(2);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return query.value<cl_uint>(1);
    default: return describeMemory(gpu, name, query);
  }
}

void describeExecution(const Gpu& gpu, cl_device_info name, const Query& query) {
  const swell_device_info& chip = gpu.info;
  switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS: return query.value<cl_uint>(kComputeUnits);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return query.value<cl_uint>(chip.clock_hertz / 1'000'000);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return query.value<size_t>(1);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return query.value<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return query.list(std::vector<size_t>(3, chip.max_workgroup_size));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return query.value<size_t>(kUsualWorkgroupLimit);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return query.value<size_t>(chip.wave_size);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return query.value<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return query.value<cl_uint>(gpu.hasRocmLibrary ? chip.max_workgroup_size / chip.wave_size : 0);
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return query.value<cl_bool>(gpu.hasRocmLibrary);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return query.value<size_t>(4096);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return query.value<size_t>(1 << 20);
    case CL_DEVICE_EXECUTION_CAPABILITIES: return query.value<cl_bitfield>(CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return query.value<cl_bitfield>(Queue::kOfferedProperties);
    default: return describeLanguage(gpu, name, query);
  }
}

void describeDevice(const Gpu& gpu, cl_device_info name, const Query& query) {
  switch (name) {
    case CL_DEVICE_TYPE: return query.value<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME: return query.text(gpu.info.target_id);
    // Libraries choose their tuning by the vendor, and AMD's driver reports this one.
    case CL_DEVICE_VENDOR: return query.text("Advanced Micro Devices, Inc.");
    case CL_DEVICE_VENDOR_ID: return query.value<cl_uint>(kAmdVendorId);
    case CL_DEVICE_PLATFORM: return query.value<cl_platform_id>(platformHandle());
    case CL_DEVICE_PROFILE: return query.text("FULL_PROFILE");
    case CL_DEVICE_VERSION: return query.text(versionText());
    case CL_DEVICE_NUMERIC_VERSION: return query.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_DRIVER_VERSION: return query.text(swell_version());
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return query.text("v0000-01-01-00");  // none
    case CL_DEVICE_REFERENCE_COUNT: return query.value<cl_uint>(1);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return query.value<cl_bool>(CL_TRUE);
    default: return describeExecution(gpu, name, query);
  }
}
}  // namespace

extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* place, size_t* size) {
  return guarded([&] {
    checkDevice(device);
    describeDevice(Gpu::get(), name, {room, place, size});
  });
}
}  // namespace swell::opencl
