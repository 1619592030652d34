#pragma once

// A portable x86-64 build may not assume AVX2 and FMA, which run the loops over lanes several times faster. Those
// loops are compiled a second time with this attribute, and chosen while running.
#ifdef __x86_64__
#define SWELL_WIDE_VECTORS [[gnu::target("avx2,fma"), gnu::flatten]]
#else
#define SWELL_WIDE_VECTORS
#endif

namespace swell::sim {
inline bool hostHasWideVectors() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

template <class Loop>
SWELL_WIDE_VECTORS void runWithWideVectors(Loop loop) {
  loop();
}

/// `loop` captures by value, so that its stores cannot alias what it captured.
template <class Loop>
void runVectorised(Loop loop) {
  hostHasWideVectors() ? runWithWideVectors(loop) : loop();
}
}  // namespace swell::sim
