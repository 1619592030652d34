"""Everyday Triton features: each kernel's LLVM IR is compiled by Swell and by llc, and run on the simulator.

It needs a Python that has Triton, and is skipped in any other.
"""

import json
import os
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import SWELL, execute
from run.lane_kernels import compile_module

try:
    import triton.language as tl
    from triton.backends.compiler import GPUTarget

    import triton
except ImportError:
    triton = None

WAVE_SIZES = {"gfx942": 64, "gfx1100": 32, "gfx1200": 32}
POINTER_TYPES = {"float16": "*fp16", "float32": "*fp32", "int32": "*i32", "uint8": "*u8"}

if triton:

    @triton.jit
    def checked(x, out):
        at = tl.arange(0, 256)
        values = tl.load(x + at)
        tl.device_assert(values < 1000, "too large")
        if tl.max(values) < 0:
            tl.device_print("negative", values)
        tl.store(out + at, values + 1)

    @triton.jit(noinline=True)
    def scaled(x, at, factor):
        return tl.load(x + at) * factor

    @triton.jit
    def calling(x, out):
        row = tl.program_id(0)
        tl.store(out + row, scaled(x, row, 3.0) + scaled(x, row + 1, 0.5))

    @triton.jit
    def locked(x, lock, out):
        at = tl.arange(0, 256)
        mine = tl.load(x + 256 * tl.program_id(0) + at)
        while tl.atomic_cas(lock, 0, 1) == 1:
            pass
        tl.store(out + at, tl.load(out + at) + mine)
        tl.debug_barrier()
        tl.atomic_xchg(lock, 0)

    @triton.jit
    def assembled(x, out):
        at = tl.arange(0, 256)
        values = tl.load(x + at)
        text: tl.constexpr = "v_lshl_add_u32 $0, $1, 3, $2"
        tl.store(out + at, tl.inline_asm_elementwise(text, "=v,v,v", [values, at], tl.int32, True, 1))

    @triton.jit
    def product(a, b, out):
        at = 32 * tl.arange(0, 32)[:, None] + tl.arange(0, 32)[None, :]
        tl.store(out + at, tl.dot(tl.load(a + at), tl.load(b + at)))

    @triton.jit
    def through_fp8(x, out, KIND: tl.constexpr):
        at = tl.arange(0, 1024)
        tl.store(out + at, tl.load(x + at).to(KIND).to(tl.float32))

    @triton.jit
    def half_sums(x, out):
        at = tl.arange(0, 1024)
        tl.atomic_add(out + at, tl.load(x + 1024 * tl.program_id(0) + at))

    @triton.jit
    def truncated(x, out):
        at = tl.arange(0, 1024)
        tl.store(out + at, tl.load(x + at).to(tl.float16, fp_downcast_rounding="rtz"), cache_modifier=".cs")

    @triton.jit
    def counted(x, out):
        tl.store(out + tl.arange(0, 16), tl.histogram(tl.load(x + tl.arange(0, 512)), 16))


@unittest.skipUnless(triton, "needs Triton")
class TritonFeatureTest(unittest.TestCase):
    random = np.random.default_rng(11)

    def check(self, kernel, inputs, expected, grid=1, constants=None, options=None, cpus=WAVE_SIZES):
        """The kernel's arguments are `inputs`, and then a buffer of zeros that must become `expected`."""
        arrays = [*inputs, np.zeros_like(expected)]
        signature = {
            name: POINTER_TYPES[array.dtype.name] for name, array in zip(kernel.arg_names, arrays, strict=False)
        }
        aligned = {(at,): [["tt.divisibility", 16]] for at in range(len(arrays))}
        source = triton.compiler.ASTSource(
            kernel, signature | dict.fromkeys(constants or {}, "constexpr"), constants, aligned
        )
        for cpu in cpus:
            with tempfile.TemporaryDirectory() as scratch:
                triton.knobs.cache.dir = scratch
                compiled = triton.compile(source, GPUTarget("hip", cpu, WAVE_SIZES[cpu]), options or {})
                folder = Path(os.environ.get("SWELL_KEEP_IN", scratch), self._testMethodName, cpu)
                folder.mkdir(parents=True, exist_ok=True)
                (folder / "kernel.ll").write_text(compiled.asm["llir"])
                for at, array in enumerate(arrays):
                    np.save(folder / f"{at}.npy", array)
                arguments = [{"buffer": f"{at}.npy", "save": f"{at}.after.npy"} for at in range(len(arrays))]
                block = compiled.metadata.num_warps * WAVE_SIZES[cpu]
                launch = {"kernel": compiled.name, "grid": [grid], "block": [block], "lds": compiled.metadata.shared}
                (folder / "launch.json").write_text(json.dumps(launch | {"args": [*arguments, None, None]}))
                for compiler in ("llc", "-O3", "-O0"):
                    with self.subTest(cpu=cpu, compiler=compiler):
                        code = compile_module(compiler, folder / "kernel.ll", cpu, ["-fp-contract=fast"])
                        tolerance = ["--tolerate=all"] if compiler == "llc" else []
                        execute(SWELL, "run", code, folder / "launch.json", "--out", folder, *tolerance)
                        np.testing.assert_array_equal(np.load(folder / f"{len(inputs)}.after.npy"), expected)

    def integers(self, shape, kind, end=16):
        return self.random.integers(0, end, shape).astype(kind)

    def test_assertions_that_hold_and_prints_that_are_not_reached(self):
        x = self.integers(256, np.int32)
        self.check(checked, [x], x + 1, options={"debug": True})

    def test_functions_that_are_not_inlined(self):
        x = self.integers(5, np.float32)
        self.check(calling, [x], 3 * x[:4] + x[1:] / 2, grid=4)

    def test_lock_made_with_compare_and_swap(self):
        x = self.integers((3, 256), np.int32)
        self.check(locked, [x, np.zeros(1, np.int32)], x.sum(axis=0, dtype=np.int32), grid=3)

    def test_inline_assembly(self):
        x = self.integers(256, np.int32)
        self.check(assembled, [x], 8 * x + np.arange(256, dtype=np.int32))

    def test_single_precision_dot(self):
        a, b = self.integers((32, 32), np.float32), self.integers((32, 32), np.float32)
        self.check(product, [a, b], a @ b)

    def test_casts_to_fp8(self):
        # Each format holds the integers below 8.
        x = self.integers(1024, np.float32, 8)
        self.check(through_fp8, [x + np.float32(0.01) * (x > 0)], x, constants={"KIND": tl.float8e4b8}, cpus=["gfx942"])
        self.check(through_fp8, [x + np.float32(0.01) * (x > 0)], x, constants={"KIND": tl.float8e5})

    def test_half_precision_atomics(self):
        x = self.integers((3, 1024), np.float16)
        self.check(half_sums, [x], x.sum(axis=0), grid=3)

    def test_rounding_towards_zero_and_streaming_stores(self):
        x = self.integers(1024, np.float32, 60000)
        self.check(truncated, [x], (x.view(np.uint32) & np.uint32(0xFFFFE000)).view(np.float32).astype(np.float16))

    def test_histogram(self):
        x = self.integers(512, np.int32)
        self.check(counted, [x], np.bincount(x, minlength=16).astype(np.int32))


if __name__ == "__main__":
    unittest.main()
