// Stands in for Csmith's header of this name, without a C library. A program becomes the kernel `check` on the GPU.
// On the host it prints its checksum, or nothing if it runs too long for the simulator.
#include <float.h>
#include <limits.h>
#include <stdint.h>

#define STATIC static
#define FUNC_NAME(name) (safe_##name)
#define LOG_INDEX
#define LOG_EXEC
#define UNDEFINED(value) (value)
#include <csmith/safe_math.h>

static uint32_t crc32_context;
static int run_program(void);

#define platform_main_begin()
#define platform_main_end(checksum, prints)
#define crc32_gentab()
#define transparent_crc(value, name, prints) mix(value)

static void mix(uint64_t value) {
  crc32_context = ((crc32_context ^ value) * 0x01000193 ^ value >> 32) * 0x01000193 + 1;
}

#ifdef __AMDGCN__
__attribute__((amdgpu_kernel)) void check(__attribute__((address_space(1))) uint32_t* checksum) {
  run_program();
  *checksum = crc32_context;
}
#else
#include <stdio.h>
#include <stdlib.h>

// Counting blocks, unlike a clock, leaves out the same programs on every machine.
__attribute__((no_sanitize("coverage"))) void __sanitizer_cov_trace_pc(void) {
  static long blocks;
  if (++blocks > MOST_BLOCKS) exit(0);
}

int main(void) {
  run_program();
  printf("%u\n", crc32_context);
}
#endif

#define printf(...)
#define main run_program
