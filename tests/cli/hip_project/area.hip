#include "area.h"

#ifdef SEPARATE
__device__ int area(int width, int height) { return width * height; }
#endif

extern "C" __global__ void rectangles(int* out) { out[threadIdx.x] = area(threadIdx.x, 10); }
void launchRectangles(int* out) { rectangles<<<1, 4>>>(out); }
