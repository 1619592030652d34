"""IR as users have it: unoptimised, from an older clang, with debug information, and saved on Windows."""

import itertools
import unittest

import numpy as np

from harness import HSA, Failure, compile_ir, execute, run

SOURCE = """
typedef struct { float a[5]; int b; char c[3]; } S;
__attribute__((noinline)) S twice(S s) { for (int i = 0; i < 5; ++i) s.a[i] *= 2; s.b += s.c[1]; return s; }
constant int table[4] = {1, 2, 3, 4};
kernel void k(global float* out, local int* shared) {
  int id = __builtin_amdgcn_workitem_id_x();
  S s = {{id, 1, 2, 3, 4}, id, {1, 2, 3}};
  shared[id] = id;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  s = twice(s);
  switch (id & 3) { case 0: s.b = table[id / 4 % 4]; break; case 2: s.b /= 7; }
  out[id] = s.a[id % 5] + s.b + shared[63 - id];
}"""
EXPECTED = [2 * (i % 5 or i) + [i // 4 % 4 + 1, i + 2, (i + 2) // 7, i + 2][i % 4] + 63 - i for i in range(64)]


def to_ir(clang, *flags, source=SOURCE):
    command = [clang, "-x", "cl", "-cl-std=CL2.0", f"--target={HSA}", "-nogpulib", "-emit-llvm", "-o", "-", "-"]
    return execute(*command, *flags, stdin=source)


class FrontEnds(unittest.TestCase):
    def check(self, ir):
        for target in ("gfx803", "gfx942", "gfx1100"):
            out = np.zeros(64, "f4")
            run(compile_ir(ir, target), "k", [out, {"local": 256}], block=64)
            self.assertEqual(out.tolist(), EXPECTED)

    def test_releases_levels_and_forms(self):
        for settings in itertools.product(("clang-14", "clang-22"), ("-O0", "-O2"), ("-S", "-c"), ("-g", "-g0")):
            with self.subTest(settings):
                self.check(to_ir(*settings))

    def test_indexed_array_lives_across_calls(self):
        """Unoptimised, the array becomes a tuple that is spilled, and reloaded for each indexed read."""
        source = """
        int next(int x) { return x + 1; }
        kernel void k(global int* out, int count) {
          int values[16];
          for (int i = 0; i < count; ++i) values[i] = next(3 * i);
          for (int i = 0; i < count; ++i) values[i] = next(values[i]);
          for (int i = 0; i < count; ++i) out[i] = next(values[i]);
        }"""
        for target in ("gfx803", "gfx942", "gfx1100"):
            out = np.zeros(16, "i4")
            run(compile_ir(to_ir("clang-22", "-O0", "-c", source=source), target), "k", [out, np.int32(16)])
            self.assertEqual(out.tolist(), list(range(3, 51, 3)))

    def test_register_limit_below_what_the_code_needs(self):
        limited = SOURCE.replace("kernel void", "kernel __attribute__((amdgpu_num_vgpr(8), amdgpu_num_sgpr(16))) void")
        self.check(to_ir("clang-22", "-O2", "-c", source=limited))

    def test_byte_order_mark_and_carriage_returns(self):
        self.check(b"\xef\xbb\xbf" + to_ir("clang-22", "-O2", "-S").replace(b"\n", b"\r\n"))

    def test_missing_device_library_is_named(self):
        source = "float __ocml_sin_f32(float); kernel void k(global float* x) { *x = __ocml_sin_f32(*x); }"
        with self.assertRaisesRegex(Failure, "(?s)__ocml_sin_f32.*device library"):
            compile_ir(to_ir("clang-22", "-O2", "-c", source=source), "gfx942")


if __name__ == "__main__":
    unittest.main()
