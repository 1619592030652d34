#pragma once
#include <hip/hip_runtime.h>

#ifdef SEPARATE
__device__ int area(int width, int height);
#else
__device__ inline int area(int width, int height) { return width * height; }
#endif
void launchRectangles(int* out);
