// As little of HIP as these tests need, since parsing the real headers would take most of their time.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define threadIdx dim3(__builtin_amdgcn_workitem_id_x())

struct dim3 {
  unsigned x, y = 1, z = 1;
  constexpr dim3(unsigned count) : x(count) {}
};
extern "C" int hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, unsigned long lds,
                               void* stream);
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, unsigned long lds = 0, void* stream = nullptr);
