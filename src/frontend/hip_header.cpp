#include "frontend/hip_header.h"

namespace swell {
std::string_view hipHeader() {
  return R"hip(// The core of HIP, from Swell, for machines without ROCm's headers.
#pragma once
#include <__clang_hip_runtime_wrapper.h>
#include <stddef.h>
#include <stdint.h>

#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(most, ...) \
  __attribute__((amdgpu_flat_work_group_size(1, most) __VA_OPT__(, amdgpu_waves_per_eu(__VA_ARGS__))))
#define SWELL_DEVICE __device__ __forceinline__

struct dim3 {
  uint32_t x, y, z;
  __host__ __device__ constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

#define SWELL_AXES(name) \
  dim3(__builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z())
SWELL_DEVICE dim3 __swell_workgroups() {
#ifdef SWELL_CODE_OBJECT_V4
  const dim3 items = SWELL_AXES(grid_size), group = SWELL_AXES(workgroup_size);
  return {items.x / group.x, items.y / group.y, items.z / group.z};
#else
  const auto* counts = (const uint32_t*)__builtin_amdgcn_implicitarg_ptr();
  return {counts[0], counts[1], counts[2]};
#endif
}
// Objects, not macros, since programs use these names for their own variables too.
#define SWELL_COORDINATES(name, value)                         \
  struct __swell_##name {                                      \
    __declspec(property(get = getX)) uint32_t x;               \
    __declspec(property(get = getY)) uint32_t y;               \
    __declspec(property(get = getZ)) uint32_t z;               \
    static SWELL_DEVICE uint32_t getX() { return (value).x; }  \
    static SWELL_DEVICE uint32_t getY() { return (value).y; }  \
    static SWELL_DEVICE uint32_t getZ() { return (value).z; }  \
    SWELL_DEVICE operator dim3() const { return value; }       \
  };                                                           \
  static constexpr __device__ __swell_##name name {}
SWELL_COORDINATES(threadIdx, SWELL_AXES(workitem_id));
SWELL_COORDINATES(blockIdx, SWELL_AXES(workgroup_id));
SWELL_COORDINATES(blockDim, SWELL_AXES(workgroup_size));
SWELL_COORDINATES(gridDim, __swell_workgroups());
static constexpr __device__ struct {
  SWELL_DEVICE operator int() const { return __builtin_amdgcn_wavefrontsize(); }
} warpSize{};

#define SWELL_VECTORS(name, T)                                                                       \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                 \
  struct name##3 { T x, y, z; };                                                                     \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                                           \
  __host__ SWELL_DEVICE name##2 make_##name##2(T x, T y) { return {x, y}; }                          \
  __host__ SWELL_DEVICE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                  \
  __host__ SWELL_DEVICE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
SWELL_VECTORS(int, int)
SWELL_VECTORS(uint, unsigned)
SWELL_VECTORS(uchar, unsigned char)
SWELL_VECTORS(float, float)
SWELL_VECTORS(double, double)

SWELL_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
SWELL_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
SWELL_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
SWELL_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define SWELL_ATOMIC(name, operation)                                                  \
  template <class T>                                                                   \
  SWELL_DEVICE T name(T* address, __remove_cv(T) value) {                              \
    return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
  }
SWELL_ATOMIC(atomicAdd, fetch_add)
SWELL_ATOMIC(atomicSub, fetch_sub)
SWELL_ATOMIC(atomicMin, fetch_min)
SWELL_ATOMIC(atomicMax, fetch_max)
SWELL_ATOMIC(atomicAnd, fetch_and)
SWELL_ATOMIC(atomicOr, fetch_or)
SWELL_ATOMIC(atomicXor, fetch_xor)
SWELL_ATOMIC(atomicExch, exchange)
template <class T>
SWELL_DEVICE T atomicCAS(T* address, __remove_cv(T) expected, __remove_cv(T) value) {
  __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return expected;
}

SWELL_DEVICE int __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)); }
SWELL_DEVICE unsigned long long __ballot(int claim) { return __builtin_amdgcn_ballot_w64(claim != 0); }
SWELL_DEVICE int __any(int claim) { return __ballot(claim) != 0; }
SWELL_DEVICE int __all(int claim) { return __ballot(!claim) == 0; }
SWELL_DEVICE int __popc(unsigned bits) { return __builtin_popcount(bits); }
SWELL_DEVICE int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
SWELL_DEVICE int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
SWELL_DEVICE int __ffs(int bits) { return __builtin_ffs(bits); }
SWELL_DEVICE int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
SWELL_DEVICE float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }

template <class T>
SWELL_DEVICE T __shfl(T value, int lane, int width = warpSize) {
  int dwords[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(dwords, &value, sizeof(T));
  const int source = (__lane_id() & -width) | (lane & (width - 1));
  for (int& dword : dwords) dword = __builtin_amdgcn_ds_bpermute(4 * source, dword);
  __builtin_memcpy(&value, dwords, sizeof(T));
  return value;
}
template <class T>
SWELL_DEVICE T __shfl_up(T value, unsigned distance, int width = warpSize) {
  const unsigned own = __lane_id() & (width - 1);
  return __shfl(value, own >= distance ? own - distance : own, width);
}
template <class T>
SWELL_DEVICE T __shfl_down(T value, unsigned distance, int width = warpSize) {
  const unsigned own = __lane_id() & (width - 1);
  return __shfl(value, distance < width - own ? own + distance : own, width);
}
template <class T>
SWELL_DEVICE T __shfl_xor(T value, int mask, int width = warpSize) {
  const int own = __lane_id(), other = own ^ mask;
  return __shfl(value, other < (own & -width) + width ? other : own);
}

// Enough of the runtime's interface for a host that allocates, copies and launches.
enum hipError_t { hipSuccess = 0 };
enum hipMemcpyKind { hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice };
typedef struct ihipStream_t* hipStream_t;
extern "C" {
hipError_t hipMalloc(void** pointer, size_t bytes);
hipError_t hipFree(void* pointer);
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind);
hipError_t hipMemset(void* to, int byte, size_t bytes);
hipError_t hipDeviceSynchronize();
hipError_t hipGetLastError();
const char* hipGetErrorString(hipError_t error);
hipError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t lds, hipStream_t stream);
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds = 0, hipStream_t stream = nullptr);
}
template <class T>
hipError_t hipMalloc(T** pointer, size_t bytes) { return hipMalloc((void**)pointer, bytes); }
#define hipLaunchKernelGGL(kernel, grid, block, lds, stream, ...) kernel<<<grid, block, lds, stream>>>(__VA_ARGS__)

#undef SWELL_ATOMIC
#undef SWELL_AXES
#undef SWELL_COORDINATES
#undef SWELL_DEVICE
#undef SWELL_VECTORS
)hip";
}
}  // namespace swell
