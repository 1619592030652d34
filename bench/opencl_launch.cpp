// Prints the microseconds that an empty kernel takes on the first OpenCL device: waited for alone, and in a batch.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {
constexpr int kLaunches = 5000, kRounds = 5;

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL gave the error %d\n", status);
  std::exit(1);
}

/// The best of several rounds.
double microsecondsEach(cl_command_queue queue, cl_kernel kernel, int batch) {
  const size_t one = 1;
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  for (int round = 0; round < kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int launch = 1; launch <= kLaunches; ++launch) {
      check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
      if (launch % batch == 0) check(clFinish(queue));
    }
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / kLaunches;
}
}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  const cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const char* source = "kernel void empty(void) {}";
  const cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  const cl_kernel kernel = clCreateKernel(program, "empty", nullptr);
  std::printf("%f %f\n", microsecondsEach(queue, kernel, 1), microsecondsEach(queue, kernel, kLaunches));
}
