// Loops that repeat the measurements of RRZE-HPC/gpu-benches, for bench/timing_accuracy.py.
#define LANE __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ITEM ((int)(GROUP * __builtin_amdgcn_workgroup_size_x() + LANE))
#define KERNEL kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void

// Each load gives the address of the next.
KERNEL chase(global ulong* start, int loads) {
  ulong place = start[LANE];
  for (int done = 0; done < loads; done += 32) {
#pragma unroll
    for (int step = 0; step < 32; ++step) place = *(global ulong*)place;
  }
  start[LANE] = place;
}

// Every workgroup reads the same two runs of `length` vectors, again and again. `none` is 0.
#define SWEEP(name, length, block)                                                       \
  KERNEL name(global float4* restrict out, const global float4* restrict in, int laps, int none) { \
    float4 total = 0;                                                                    \
    in += LANE;                                                                          \
    _Pragma("unroll 8") for (int lap = 0; lap < laps; ++lap, in += none) {               \
      _Pragma("unroll") for (int at = 0; at < length; at += block) total += in[at] * in[at + length]; \
      total *= 0.5f;                                                                     \
    }                                                                                    \
    if (total.x + total.y + total.z + total.w == -1) out[LANE] = total;                  \
  }
SWEEP(sweep_8k, 256, 256)
SWEEP(sweep_480k, 15360, 512)

// One element for each work-item.
#define STREAM(name, margin, statement)                                                                      \
  KERNEL name(global double* out, const global double* restrict x, const global double* restrict y,           \
              const global double* restrict z, ulong length) {                                               \
    const int at = ITEM;                                                                                     \
    if (at >= margin && at < length - margin) statement;                                                     \
  }
STREAM(fill, 0, out[at] = 0.5)
STREAM(read, 0, if (x[at] == -1) out[at] = 1)
STREAM(scale, 0, out[at] = 1.5 * x[at])
STREAM(triad, 0, out[at] = x[at] * y[at] + z[at])
STREAM(stencil3, 1, out[at] = 0.5 * x[at - 1] - x[at] + 0.5 * x[at + 1])
STREAM(stencil5, 2, out[at] = 0.25 * x[at - 2] + 0.25 * x[at - 1] - x[at] + 0.5 * x[at + 1] + 0.5 * x[at + 2])

// Each of 1,024 work-items reads 64 doubles, and workgroups that are `period` apart read the same ones.
KERNEL shared_reads(global double* restrict out, const global double* restrict in, int period) {
  double total = 0;
  for (int row = 0; row < 32; ++row) {
    const int at = 2048 * (row * period + GROUP % period) + LANE;
    total += in[at] * in[at + 1024];
  }
  if (total == -1) out[LANE] = total;
}

// Two chains of `depth` multiply-adds for each two pairs of floats that are read.
#define INTENSITY(name, depth)                                                                               \
  KERNEL name(global float* out, const global float* restrict x, const global float* restrict y, int rows) { \
    const ulong first = (ulong)GROUP * 256 * rows + LANE;                                                    \
    float total = 0;                                                                                         \
    for (int row = 0; row < rows; row += 2) {                                                                \
      const float factor = x[first + 256 * row], term = y[first + 256 * row];                                \
      float even = factor - term, odd = x[first + 256 * row + 256] - y[first + 256 * row + 256];             \
      for (int step = 0; step < depth; ++step) even = even * factor - term, odd = odd * factor - term;       \
      total += even + odd;                                                                                   \
    }                                                                                                        \
    if (!LANE) out[GROUP] = total;                                                                           \
  }
INTENSITY(intensity_0, 0)
INTENSITY(intensity_150, 150)
INTENSITY(intensity_1012, 1012)
