#include "area.h"

extern "C" __global__ void squares(int* out) { out[threadIdx.x] = area(threadIdx.x, threadIdx.x); }
