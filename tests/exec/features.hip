// Each feature of HIP's runtime that `swell exec` promises. The argument names the one to try.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <cassert>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#define EXPECT(claim) ((claim) ? void() : (std::fprintf(stderr, "line %d: not so: %s\n", __LINE__, #claim), std::exit(9)))
#define OK(call) EXPECT((call) == 0)

int* zeros(size_t count) {
  int* data = nullptr;
  OK(hipMalloc(&data, count * sizeof(int)));
  OK(hipMemset(data, 0, count * sizeof(int)));
  return data;
}

int fetch(const int* place) {
  int value = -1;
  OK(hipMemcpy(&value, place, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

__global__ void add(int* data, int amount) { data[blockIdx.x * blockDim.x + threadIdx.x] += amount; }  // overruns

void streams() {
  int *data = zeros(256), *pinned = nullptr;
  hipStream_t first, second;
  hipEvent_t start, added;
  OK(hipHostMalloc(&pinned, 256 * sizeof(int)));
  OK(hipStreamCreate(&first));
  OK(hipStreamCreate(&second));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&added));
  OK(hipEventRecord(start, first));
  add<<<4, 64, 0, first>>>(data, 3);
  OK(hipEventRecord(added, first));
  OK(hipStreamWaitEvent(second, added, 0));
  OK(hipMemcpyAsync(pinned, data, 256 * sizeof(int), hipMemcpyDeviceToHost, second));
  OK(hipStreamAddCallback(second, [](hipStream_t, hipError_t, void* values) { *static_cast<int*>(values) *= 5; }, pinned, 0));
  OK(hipStreamSynchronize(second));
  float milliseconds = 0;
  OK(hipEventElapsedTime(&milliseconds, start, added));
  EXPECT(pinned[0] == 15 && pinned[255] == 3 && milliseconds > 0);
}

__global__ void spin(long long ticks) {
  const long long start = __builtin_readsteadycounter();
  while (static_cast<long long>(__builtin_readsteadycounter()) - start < ticks) continue;
}

// The events lie around the kernel, and the host's readings around them, however busy the machine is.
void elapsedTime() {
  constexpr int kMilliseconds = 50, kTicksPerMillisecond = 100'000;
  hipEvent_t start, end;
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&end));
  const auto before = std::chrono::steady_clock::now();
  OK(hipEventRecord(start));
  spin<<<1, 1>>>(kMilliseconds * kTicksPerMillisecond);
  OK(hipEventRecord(end));
  OK(hipEventSynchronize(end));
  const std::chrono::duration<float, std::milli> onHost = std::chrono::steady_clock::now() - before;
  float milliseconds = 0;
  OK(hipEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds >= kMilliseconds && milliseconds <= onHost.count());
}

void graph() {
  int* const data = zeros(64);
  hipStream_t stream;
  hipGraph_t captured;
  hipGraphExec_t runnable;
  OK(hipStreamCreate(&stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  add<<<1, 64, 0, stream>>>(data, 1);
  add<<<1, 64, 0, stream>>>(data, 10);
  OK(hipStreamEndCapture(stream, &captured));
  OK(hipGraphInstantiate(&runnable, captured, nullptr, nullptr, 0));
  for (int round = 0; round < 3; ++round) OK(hipGraphLaunch(runnable, stream));
  OK(hipStreamSynchronize(stream));
  EXPECT(fetch(data + 63) == 33);
}

void memory() {
  std::vector<int> host(15, 7);
  int *pitched = nullptr, *managed = nullptr, *registered = nullptr, isManaged = 0;
  size_t pitch = 0;
  OK(hipMallocPitch(reinterpret_cast<void**>(&pitched), &pitch, 5 * sizeof(int), 3));
  OK(hipMemcpy2D(pitched, pitch, host.data(), 5 * sizeof(int), 5 * sizeof(int), 3, hipMemcpyHostToDevice));
  add<<<1, 5>>>(pitched + 2 * pitch / sizeof(int), 1);
  OK(hipMemcpy2D(host.data(), 5 * sizeof(int), pitched, pitch, 5 * sizeof(int), 3, hipMemcpyDeviceToHost));
  EXPECT(host[9] == 7 && host[10] == 8);

  OK(hipHostRegister(host.data(), 15 * sizeof(int), 0));
  OK(hipHostGetDevicePointer(reinterpret_cast<void**>(&registered), host.data(), 0));
  OK(hipDeviceGetAttribute(&isManaged, hipDeviceAttributeManagedMemory, 0));
  OK(hipMallocManaged(&managed, sizeof(int)));
  *managed = 4;
  OK(hipMemPrefetchAsync(managed, sizeof(int), 0));
  add<<<1, 15>>>(registered, 2);
  add<<<1, 1>>>(managed, 2);
  OK(hipDeviceSynchronize());
  EXPECT(isManaged && *managed == 6 && host[14] == 10);
}

__device__ int total = 100;
__constant__ int factor;
__global__ void accumulate() { atomicAdd(&total, factor); }

void variables() {
  int value = 3;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(factor), &value, sizeof value));
  accumulate<<<2, 10>>>();
  int* const source = zeros(1);
  add<<<1, 1>>>(source, 1000);
  OK(hipMemcpyToSymbol(HIP_SYMBOL(factor), source, sizeof value, 0, hipMemcpyDeviceToDevice));
  accumulate<<<1, 1>>>();
  OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(total), sizeof value));
  EXPECT(value == 1160);
}

__device__ int* cells[2];
__global__ void makeCells() { *(cells[threadIdx.x] = static_cast<int*>(malloc(threadIdx.x ? 3 << 20 : 4))) = 21; }
__global__ void printCells() {
  printf("the cells hold %d\n", *cells[0] + *cells[1]);
  free(cells[0]);
  free(cells[1]);
}

void heap() {
  makeCells<<<1, 2>>>();
  printCells<<<1, 1>>>();
  OK(hipDeviceSynchronize());
}

__global__ void rotate(int* data) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  data[grid.thread_rank()] = grid.thread_rank();
  grid.sync();
  const int next = data[(grid.thread_rank() + 100) % grid.size()];
  grid.sync();
  data[grid.thread_rank()] = next;
}

void cooperative() {
  int* data = zeros(384);
  void* arguments[] = {&data};
  OK(hipLaunchCooperativeKernel(reinterpret_cast<void*>(rotate), 3, 128, arguments, 0, nullptr));
  OK(hipDeviceSynchronize());
  EXPECT(fetch(data + 50) == 150 && fetch(data + 383) == 99);
}

void compiledWhileRunning() {
  hiprtcProgram program;
  size_t size = 0;
  OK(hiprtcCreateProgram(&program, R"(extern "C" __global__ void set(int* p) { *p = 17; })", "set.hip", 0, nullptr, nullptr));
  OK(hiprtcCompileProgram(program, 0, nullptr));
  OK(hiprtcGetCodeSize(program, &size));
  std::string code(size, '\0');
  OK(hiprtcGetCode(program, code.data()));
  hipModule_t module;
  hipFunction_t function;
  int* data = zeros(1);
  void* arguments[] = {&data};
  OK(hipModuleLoadData(&module, code.data()));
  OK(hipModuleGetFunction(&function, module, "set"));
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT(fetch(data) == 17);
  OK(hipModuleUnload(module));
}

void overrun() {
  add<<<2, 64>>>(zeros(100), 1);
  OK(hipDeviceSynchronize());
}

void useAfterFree() {
  int* managed = nullptr;
  OK(hipMallocManaged(&managed, 64 << 20));
  OK(hipFree(managed));
  add<<<1, 1>>>(managed, 1);
  OK(hipDeviceSynchronize());
}

__global__ void check(int value) { assert(value > 0); }

void assertion() {
  check<<<1, 1>>>(0);
  OK(hipDeviceSynchronize());
}

int main(int count, char** words) {
  const std::map<std::string, void (*)()> features = {
      {"streams", streams},         {"graph", graph},
      {"memory", memory},           {"variables", variables},
      {"heap", heap},               {"cooperative", cooperative},
      {"rtc", compiledWhileRunning}, {"overrun", overrun},
      {"freed", useAfterFree},      {"assertion", assertion},
      {"elapsed", elapsedTime}};
  for (int index = 1; index < count; ++index) features.at(words[index])();
}
