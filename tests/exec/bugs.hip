// Runs the planted bug that its first argument names; with a second, the mended form.
// A comment "reports: NAME" marks a line that the report of that bug must name.
#include <hip/hip_runtime.h>

#include <numeric>
#include <string>
#include <vector>

constexpr int kBlock = 256, kItems = 4 * kBlock;

__global__ void sum(const int* in, int* out, int isMended) {
  __shared__ int part[kBlock];
  const int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  for (int step = kBlock / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];  // reports: sum
    if (isMended) __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void exchange(const int* in, int* out, int isMended) {
  __shared__ int row[kBlock];
  const int t = threadIdx.x;
  row[t] = in[t];
  __syncthreads();
  const int next = row[t < 192 ? t + 64 : t];  // reports: exchange
  if (isMended) __syncthreads();
  row[t] = next;  // reports: exchange
  __syncthreads();
  out[blockIdx.x * kBlock + t] = row[255 - t];
}

__global__ void count(const int* in, int* out, int isMended) {
  if (threadIdx.x) return;
  if (isMended) atomicAdd(out, 1);
  if (!isMended) out[in[1]] += 1;  // reports: count
}

__global__ void unwrittenLds(const int* in, int* out, int isMended) {
  __shared__ int row[kBlock];
  const int t = threadIdx.x;
  if (t < 255 + isMended) row[t] = in[t];
  __syncthreads();
  out[blockIdx.x * kBlock + t] = row[255 - t];  // reports: unwrittenLds
}

__global__ void unwrittenPrivate(const int* in, int* out, int isMended) {
  int table[8];
  for (int i = 0; i < 7 + isMended; i++) table[i] = in[i];
  out[blockIdx.x * kBlock + threadIdx.x] = table[in[threadIdx.x] & 7];  // reports: unwrittenPrivate
}

__global__ void pastLds(const int* in, int* out, int isMended) {
  __shared__ int first[kBlock], second[kBlock];
  const int t = threadIdx.x;
  first[t] = 0, second[t] = in[t];
  __syncthreads();
  first[t + 1 - isMended] = in[t];  // reports: pastLds
  __syncthreads();
  out[blockIdx.x * kBlock + t] = first[255 - t] + second[255 - t];
}

__global__ void pastPrivate(const int* in, int* out, int isMended) {
  int first[8], second[8];
  for (int i = 0; i < 8; i++) first[i] = in[i], second[i] = in[i + 8];
  first[8 - isMended] = 1;  // reports: pastPrivate
  out[blockIdx.x * kBlock + threadIdx.x] = first[in[threadIdx.x] % 8] + second[in[threadIdx.x] % 8];
}

__global__ void someWait(const int* in, int* out, int isMended) {
  if (threadIdx.x < 255 + isMended) {
    __syncthreads();  // reports: someWait
    out[blockIdx.x * kBlock + threadIdx.x] = 1;
  }
}

__global__ void twice(const int* in, int* out, int) {
  const int at = blockIdx.x * kBlock + threadIdx.x;
  out[at] = 2 * in[at];  // reports: fresh, pastBuffer, freed
}

/// The runtime's own allocations for these are no leaks, and its handovers no races.
__global__ void services(const int* in, int* out, int) {
  if (threadIdx.x % 64) return;
  int* const own = static_cast<int*>(malloc(8));
  *own = in[threadIdx.x];
  printf("%d\n", *static_cast<volatile int*>(own));
  free(own);
}

int main(int wordCount, char** words) {
  const std::string bug = words[1];
  const int isMended = wordCount > 2;
  const auto has = [&](const char* name) { return bug == name && !isMended; };
  std::vector<int> numbers(kItems);
  std::iota(numbers.begin(), numbers.end(), 0);
  int *in, *out;
  hipMalloc(&in, 4 * kItems);
  hipMalloc(&out, 64 << 20);
  hipMemcpy(in, numbers.data(), 4 * (kItems - has("fresh")), hipMemcpyHostToDevice);
  hipMemset(out, 0, 8);
  if (has("freed")) hipFree(in);

  auto* kernel = twice;
#define CHOOSE(name) \
  if (bug == #name) kernel = name
  CHOOSE(sum);
  CHOOSE(exchange);
  CHOOSE(count);
  CHOOSE(unwrittenLds);
  CHOOSE(unwrittenPrivate);
  CHOOSE(pastLds);
  CHOOSE(pastPrivate);
  CHOOSE(someWait);
  CHOOSE(services);
  kernel<<<kItems / kBlock, kBlock>>>(in + has("pastBuffer"), out, isMended);
  hipMemcpy(numbers.data(), out, 4 * kItems, hipMemcpyDeviceToHost);
  hipFree(in);
  if (!has("leak")) hipFree(out);
}
