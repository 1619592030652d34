// Lets Debian 12's HIP headers compile with clang 22, which no longer declares these two.
#include <hip/hip_runtime.h>
#define __llvm_amdgcn_rcp_f16(x) (_Float16(1) / (x))
#define __llvm_amdgcn_rcp_2f16(x) (_Float16(1) / _Float16_2(x))
#include <hip/hip_fp16.h>

// The same headers call this for every barrier, and the device library no longer defines it.
#define FENCE(order)                            \
  if (scope == __memory_scope_sub_group)        \
    __builtin_amdgcn_fence(order, "wavefront"); \
  else if (scope == __memory_scope_work_group)  \
    __builtin_amdgcn_fence(order, "workgroup"); \
  else if (scope == __memory_scope_device)      \
    __builtin_amdgcn_fence(order, "agent");     \
  else                                          \
    __builtin_amdgcn_fence(order, "")

extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order order,
                                                           __memory_scope scope) {
  if (order == __memory_order_release) {
    FENCE(__ATOMIC_RELEASE);
  } else if (order == __memory_order_acquire) {
    FENCE(__ATOMIC_ACQUIRE);
  } else {
    FENCE(__ATOMIC_SEQ_CST);
  }
}
#undef FENCE
