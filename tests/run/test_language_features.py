"""What C, C++, OpenCL, Rust and Zig ask of a back end beyond arithmetic. llc is the witness where there is an ABI."""

import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import GCN_TARGETS, SWELL, Failure, compile_ir, execute, run

TARGETS = ("gfx942", "gfx1100", "gfx803")


def kernel(body, attributes=""):
    return f"define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {attributes} {{\n{body}\n  ret void\n}}\n"


def launch(code, count, n=0, dtype=np.int32):
    out = np.zeros(count, dtype)
    run(code, "k", [out, np.int32(n)])
    return out.tolist()


def from_source(name, text, target, *flags):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / name).write_text(text)
        return execute(SWELL, "compile", path, f"-mcpu={target}", *flags, "-o", "-")


class Variadics(unittest.TestCase):
    SUM = """
define i64 @sum(i32 %first, ...) noinline {
  %list = alloca ptr, addrspace(5)
  %copy = alloca ptr, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %list to ptr
  %again = addrspacecast ptr addrspace(5) %copy to ptr
  call void @llvm.va_start(ptr %flat)
  %a = va_arg ptr %flat, i32
  call void @llvm.va_copy(ptr %again, ptr %flat)
  %b = va_arg ptr %flat, i64
  %c = va_arg ptr %flat, double
  %d = va_arg ptr %again, i64
  call void @llvm.va_end(ptr %flat)
  %small = mul i32 %first, %a
  %e = zext i32 %small to i64
  %f = fptosi double %c to i64
  %g = add i64 %b, %d
  %h = add i64 %e, %f
  %all = add i64 %g, %h
  ret i64 %all
}
"""
    CALL = kernel("""%all = call i64 (i32, ...) @sum(i32 3, i32 %n, i64 5000000000, double 100.0)
                     store i64 %all, ptr addrspace(1) %out""")

    def test_lists(self):
        for target in TARGETS:
            self.assertEqual(launch(compile_ir(self.SUM + self.CALL, target), 1, 7, np.int64), [10000000121])

    def test_llc_passes_them_alike(self):
        with tempfile.TemporaryDirectory() as folder:
            caller, callee = Path(folder) / "caller.o", Path(folder) / "callee.o"
            caller.write_bytes(compile_ir(self.CALL + "declare i64 @sum(i32, ...)", "gfx942", flags=["-c"]))
            # llc takes va_arg only as clang spells it out.
            source = "long sum(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n);"
            source += "long s = n * __builtin_va_arg(l, int);"
            source += "s += 2 * __builtin_va_arg(l, long); return s + (long)__builtin_va_arg(l, double); }"
            clang = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", "-xc", "-c"]
            execute(*clang, "-", "-o", callee, stdin=source)
            code = execute("ld.lld-22", "-shared", caller, callee, "-o", "-")
        self.assertEqual(launch(code, 1, 7, np.int64), [10000000121])


class Printf(unittest.TestCase):
    SOURCE = r"""kernel void k(global int* out, int n) {
      printf("%d%% of %s: %5.2f %c %lu|%v2hhd %v3hlf\n", n, "a:b", 1.5f * n, 'x', 1UL << 40,
             (char2)(-1, 2), (float3)(1, 2, 3));
      *out = printf("no more\n");
    }"""
    PRINTED = "7% of a:b: 10.50 x 1099511627776|-1,2 1.000000,2.000000,3.000000\nno more\n"

    def check(self, code):
        out = np.ones(1, np.int32)
        self.assertEqual(run(code, "k", [out, np.int32(7)]).output, self.PRINTED)
        self.assertEqual(out[0], 0)

    def test_from_source(self):
        for target in GCN_TARGETS:
            self.check(from_source("k.cl", self.SOURCE, target))

    def test_from_ir_that_still_calls_it(self):
        clang = ["clang-22", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-Xclang", "-disable-llvm-passes"]
        bitcode = execute(*clang, "-xcl", "-c", "-emit-llvm", "-", "-o", "-", stdin=self.SOURCE)
        for version in (4, 6):
            self.check(compile_ir(bitcode, "gfx942", flags=[f"-amdhsa-code-object-version={version}"]))


class Rounding(unittest.TestCase):
    READ_MODE = "call i32 @llvm.amdgcn.s.getreg(i32 6145)"

    def test_numbers_of_the_modes_are_llcs(self):
        ir = kernel(f"""call void @llvm.set.rounding(i32 %n)
                        %bits = {self.READ_MODE}
                        %number = call i32 @llvm.get.rounding()
                        %mode = call i32 @llvm.get.fpmode.i32()
                        %a = insertelement <3 x i32> poison, i32 %bits, i32 0
                        %b = insertelement <3 x i32> %a, i32 %number, i32 1
                        %c = insertelement <3 x i32> %b, i32 %mode, i32 2
                        store <3 x i32> %c, ptr addrspace(1) %out""")
        ours, theirs = (compile_ir(ir, "gfx942", compiler) for compiler in ("swell", "llc"))
        for number in (*range(4), *range(8, 20)):
            self.assertEqual(launch(ours, 3, number), launch(theirs, 3, number))
            self.assertEqual(launch(ours, 3, number)[1], number)

    def test_operations_stay_under_their_mode(self):
        add = "call float @llvm.experimental.constrained.fadd(float 1.0, float 0x3E10000000000000, "
        add += 'metadata !"round.dynamic", metadata !"fpexcept.ignore")'
        ir = kernel(
            f"""%before = call i64 @llvm.get.fpenv.i64()
                %nearest = {add}
                call void @llvm.set.rounding(i32 2)
                %up = {add}
                call void @llvm.set.fpenv.i64(i64 %before)
                %again = {add}
                %a = insertelement <3 x float> poison, float %nearest, i32 0
                %b = insertelement <3 x float> %a, float %up, i32 1
                %c = insertelement <3 x float> %b, float %again, i32 2
                store <3 x float> %c, ptr addrspace(1) %out""",
            "strictfp",
        )
        for target in TARGETS:
            self.assertEqual(launch(compile_ir(ir, target), 3), [0x3F800000, 0x3F800001, 0x3F800000], target)
        with self.assertRaisesRegex(Failure, "constrained.fdiv.f32' is only supported with rounding to nearest"):
            compile_ir(ir.replace("constrained.fadd", "constrained.fdiv"), "gfx942")


class Memory(unittest.TestCase):
    def test_fill_with_a_pattern(self):
        ir = kernel(
            "call void @llvm.experimental.memset.pattern(ptr addrspace(1) %out, i64 8589934593, i32 %n, i1 false)"
        )
        code = compile_ir(ir, "gfx1100")
        self.assertEqual(launch(code, 7, 3), [1, 2, 1, 2, 1, 2, 0])
        self.assertEqual(launch(code, 2, 0), [0, 0])

    def test_compress_and_expand(self):
        ir = kernel("""%flat = addrspacecast ptr addrspace(1) %out to ptr
            %bits = trunc i32 %n to i4
            %mask = bitcast i4 %bits to <4 x i1>
            call void @llvm.masked.compressstore(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %flat, <4 x i1> %mask)
            %back = call <4 x i32> @llvm.masked.expandload(ptr %flat, <4 x i1> %mask, <4 x i32> splat (i32 9))
            %later = getelementptr i32, ptr addrspace(1) %out, i32 4
            store <4 x i32> %back, ptr addrspace(1) %later""")
        self.assertEqual(launch(compile_ir(ir, "gfx942"), 8, 0b1010), [2, 4, 0, 0, 9, 2, 9, 4])

    def test_fp128_is_moved_but_not_computed_with(self):
        store = "store fp128 0xL00000000000000074000000000000000, ptr addrspace(1) %out"
        self.assertEqual(launch(compile_ir(kernel(store), "gfx942"), 4), [7, 0, 0, 0x40000000])
        for use in (
            "fadd fp128 %x, %x",
            "fcmp olt fp128 %x, %x",
            "fptosi fp128 %x to i32",
            "call fp128 @llvm.fabs(fp128 %x)",
        ):
            with self.assertRaisesRegex(Failure, "arithmetic on fp128"):
                compile_ir(kernel(f"%x = load fp128, ptr addrspace(1) %out\n%y = {use}"), "gfx942")

    def test_the_modules_alignments_hold(self):
        body = "%field = getelementptr {i32, i128}, ptr addrspace(1) %out, i32 0, i32 1\n"
        body += "store i32 1, ptr addrspace(1) %field"
        ir = 'target datalayout = "e-i64:64-i128:128-A5"\n' + kernel(body)
        self.assertEqual(launch(compile_ir(ir, "gfx942"), 5), [0, 0, 0, 0, 1])


class Symbols(unittest.TestCase):
    def test_kernel_behind_an_alias(self):
        ir = kernel("store i32 %n, ptr addrspace(1) %out").replace(
            "amdgpu_kernel void @k", "private amdgpu_kernel void @own"
        )
        self.assertEqual(launch(compile_ir(ir + "@k = alias void (), ptr @own", "gfx942"), 1, 5), [5])

    def test_code_object_version_4(self):
        source = """#include <hip/hip_runtime.h>
            __device__ __attribute__((noinline)) int down(int* p, int n) { return n ? down(p, n - 1) * 2 + *p : 0; }
            extern "C" __global__ void k(int* out, int n) {
              __shared__ int one;
              one = 1;
              out[blockIdx.x] = down(&one, n) + 100 * gridDim.x + 1000 * blockDim.x;
            }"""
        for target in TARGETS:
            code, out = from_source("k.hip", source, target, "-amdhsa-code-object-version=4"), np.zeros(2, np.int32)
            run(code, "k", [out, np.int32(3)], grid=2, block=5)
            self.assertEqual((code[8], out.tolist()), (2, [5207, 5207]), target)

    def test_enqueue_kernel_is_refused(self):
        source = "kernel void k(global int* p) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *p = 1; }); }"
        with self.assertRaisesRegex(Failure, "enqueue_kernel is not supported"):
            from_source("k.cl", source, "gfx942", "-std=CL2.0")


if __name__ == "__main__":
    unittest.main()
