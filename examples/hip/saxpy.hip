#include <hip/hip_runtime.h>

extern "C" __global__ void saxpy(int count, float a, const float* x, float* y) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) y[at] += a * x[at];
}

/// The pointers are the device's.
void launchSaxpy(int count, float a, const float* x, float* y) { saxpy<<<(count + 255) / 256, 256>>>(count, a, x, y); }
