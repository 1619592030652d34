#pragma once

// A portable x86-64 build may not assume AVX2 and FMA, which run the loops over lanes several times faster. Those
// loops are compiled a second time with this attribute, and chosen while running.
#ifdef __x86_64__
#define SWELL_WIDE_VECTORS [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]]
#else
#define SWELL_WIDE_VECTORS
#endif

// For what such a function calls only indirectly, since `flatten` reaches one call deep.
#define SWELL_INLINE [[gnu::always_inline]] inline

namespace swell::sim {
inline bool hostHasWideVectors() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
  return true;
#endif
}

/// The copy is made here, where it dissolves into registers. One on the caller's stack would stall the host.
template <class Loop>
SWELL_WIDE_VECTORS auto runWithWideVectors(const Loop& loop) {
  const Loop own = loop;
  return own();
}

/// `loop` captures by value, so that its stores cannot alias what it captured.
template <class Loop>
auto runVectorised(Loop loop) {
  return hostHasWideVectors() ? runWithWideVectors(loop) : loop();
}
}  // namespace swell::sim
