"""Everyday Triton features: each kernel's LLVM IR is compiled by Swell and by llc, and run on the simulator.

It needs a Python that has Triton, and is skipped in any other.
"""

import json
import os
import tempfile
import unittest
from pathlib import Path

import numpy as np

from assembly_kernels import wave_size_of
from harness import SWELL, execute
from run.lane_kernels import compile_module

try:
    import triton.language as tl
    from triton.backends.compiler import GPUTarget

    import triton
except ImportError:
    triton = None

CPUS = ("gfx942", "gfx1100", "gfx1200")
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
    def scaled_product(a, a_scales, b, b_scales, out, FORMAT: tl.constexpr, BYTES: tl.constexpr):
        rows, inner = tl.arange(0, 64), tl.arange(0, BYTES)
        blocks = 4 * rows[:, None] + tl.arange(0, 4)[None, :]
        left = tl.load(a + BYTES * rows[:, None] + inner[None, :])
        right = tl.load(b + BYTES * rows[None, :] + inner[:, None])
        sums = tl.dot_scaled(left, tl.load(a_scales + blocks), FORMAT, right, tl.load(b_scales + blocks), FORMAT)
        tl.store(out + 64 * rows[:, None] + rows[None, :], sums)

    @triton.jit
    def long_product(a, b, out):
        at = tl.arange(0, 64)
        sums = tl.zeros((64, 64), tl.float32)
        for start in range(0, 256, 64):
            left = tl.load(a + 256 * at[:, None] + start + at[None, :])
            sums = tl.dot(left, tl.load(b + 64 * (start + at[:, None]) + at[None, :]), sums)
        tl.store(out + 64 * at[:, None] + at[None, :], sums)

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

    def check(self, kernel, inputs, expected, grid=1, constants=None, options=None, cpus=CPUS):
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
                compiled = triton.compile(source, GPUTarget("hip", cpu, wave_size_of(cpu)), options or {})
                folder = Path(os.environ.get("SWELL_KEEP_IN", scratch), self._testMethodName, cpu)
                folder.mkdir(parents=True, exist_ok=True)
                (folder / "kernel.ll").write_text(compiled.asm["llir"])
                for at, array in enumerate(arrays):
                    np.save(folder / f"{at}.npy", array)
                arguments = [{"buffer": f"{at}.npy", "save": f"{at}.after.npy"} for at in range(len(arrays))]
                block = compiled.metadata.num_warps * wave_size_of(cpu)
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

    def test_scaled_products(self):
        magnitudes = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
        as_fp8 = np.array([0, 0x30, 0x38, 0x3C, 0x40, 0x44, 0x48, 0x4C], np.uint8)
        codes, scales = self.integers((2, 64, 128), np.uint8), self.integers((2, 64, 4), np.uint8, 3) + 126
        a, b = magnitudes[codes % 8] * np.where(codes & 8, -1, 1) * np.repeat(2.0 ** (scales - 127.0), 32, axis=2)
        formats = {"e4m3": as_fp8[codes % 8] | (codes & 8) << 4, "e2m1": codes[..., ::2] | codes[..., 1::2] << 4}
        for name, stored in formats.items():
            inputs, constants = [stored[0], scales[0], stored[1], scales[1]], {"FORMAT": name, "BYTES": stored.shape[2]}
            self.check(scaled_product, inputs, (a @ b.T).astype(np.float32), constants=constants, cpus=["gfx950"])

    def test_product_with_asynchronous_copies(self):
        a, b = self.integers((64, 256), np.float16, 4), self.integers((256, 64), np.float16, 4)
        with triton.knobs.amd.scope():
            triton.knobs.amd.use_async_copy = True
            self.check(long_product, [a, b], a.astype(np.float32) @ b, options={"num_stages": 2}, cpus=["gfx950"])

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
