"""Triton kernels go from Python through Swell to right results on the simulator."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import triton.language as tl
from triton.runtime.cache import get_override_manager
from triton.testing import do_bench
from triton.tools.tensor_descriptor import TensorDescriptor

import swell
import swell.triton
import triton

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "examples/triton"))
import kernels  # noqa: E402

CHIPS = ("gfx942", "gfx1100", "gfx1200")
RANDOM = np.random.default_rng(1)


def softmax_of(scores):
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@triton.jit
def increment(x, count, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(x + at, tl.load(x + at, at < count) + 1, at < count)


@triton.jit
def report(x):
    values = tl.load(x + tl.arange(0, 2))
    tl.device_print("value", values)
    tl.device_assert(values < 100, "too large")


@triton.jit
def repeated_nops(x):
    """LLVM's assembler has directives that Swell's lacks."""
    text: tl.constexpr = ".irp count, 0, 1\ns_nop \\count\n.endr\nv_add_u32 $0, 5, $1"
    tl.store(x, tl.inline_asm_elementwise(text, "=v,v", [tl.load(x)], tl.int32, True, 1))


@triton.jit
def gather_through(table, out):
    at = tl.arange(0, 2)
    tl.store(out + at, tl.load(tl.load(table + at).to(tl.pointer_type(tl.float32))))


@triton.jit
def scale_tile(source, pair, enabled):
    out, factor = pair
    tile = source.load([0, 16]).to(tl.float32) * factor
    tl.store(out + tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :], tile, enabled)


class TritonTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, TRITON_CACHE_DIR=str(self.folder)))
        swell.triton.enable(strict=True)
        swell.triton.simulate("gfx942")
        self.addCleanup(swell.triton.disable)

    def increment(self):
        x = np.arange(100, dtype="i4")
        return increment[(2,)](x, x.size, TILE=64), x - np.arange(100)


class Results(TritonTest):
    def test_softmax(self):
        for chip in CHIPS:
            swell.triton.simulate(chip)
            scores, weights = RANDOM.normal(0, 2, (2, 5, 300)).astype("f4")
            kernel = kernels.softmax[(5,)](scores, weights, 300, TILE=512)
            np.testing.assert_allclose(weights, softmax_of(scores.astype("f8")), rtol=1e-5)
            self.assertEqual(kernel.metadata.compiled_by, "swell")
            self.assertIn(f'.amdgcn_target "amdgcn-amd-amdhsa--{chip}', kernel.asm["amdgcn"])

    def test_matmul(self):
        for chip in CHIPS:
            swell.triton.simulate(chip)
            a, b = (RANDOM.integers(-4, 5, shape).astype("f2") for shape in ((100, 80), (80, 72)))
            c = np.zeros((100, 72), "f4")
            kernels.matmul[(2, 2)](a, b, c, 100, 72, 80, TM=64, TN=64, TK=32)
            np.testing.assert_array_equal(c, a.astype("f4") @ b.astype("f4"))

    def test_attention(self):
        for chip in CHIPS:
            swell.triton.simulate(chip)
            q, k, v = RANDOM.normal(size=(3, 2, 128, 64)).astype("f2")
            out = np.zeros(q.shape, "f4")
            kernels.attention[(2, 2)](q, k, v, out, 128, 0.125, TQ=64, TK=32, DIM=64)
            # The weights are rounded to half precision before the second product.
            np.testing.assert_allclose(out, softmax_of(0.125 * q.astype("f8") @ k.transpose(0, 2, 1)) @ v, atol=1e-3)

    def test_autotuning_picks_the_least_modelled_time(self):
        configs = [triton.Config({"TILE": tile}, num_warps=1) for tile in (1, 256)]
        tuned = triton.autotune(configs, key=["count"], restore_value=["x"])(increment)
        x = np.zeros(1 << 16, "f4")
        tuned[lambda meta: (triton.cdiv(x.size, meta["TILE"]),)](x, x.size)
        np.testing.assert_array_equal(x, 1)
        self.assertEqual(tuned.best_config.kwargs["TILE"], 256)

    def test_do_bench_gives_the_milliseconds_of_the_whole_card(self):
        swell.triton.simulate("gfx942")
        x = np.zeros(1 << 26, "f4")
        milliseconds = do_bench(lambda: increment[(x.size // 4096,)](x, x.size, TILE=4096))
        self.assertEqual(
            milliseconds, do_bench(lambda: increment[(x.size // 4096,)](x, x.size, TILE=4096), quantiles=[0.5])
        )
        self.assertAlmostEqual(milliseconds, swell.triton.last_launch().microseconds / 1000)
        self.assertTrue(swell.triton.last_launch().is_sample)
        # Half a gigabyte, at somewhat under the 4,200 GB/s of an MI300X.
        self.assertAlmostEqual(milliseconds, 0.14, delta=0.01)

    def test_the_time_of_a_call_does_not_depend_on_what_ran_before(self):
        swell.triton.simulate("gfx942")
        x = np.zeros(256, "f4")
        self.assertEqual(len({do_bench(lambda: increment[(1,)](x, x.size, TILE=256)) for _ in range(100)}), 1)

    def test_the_time_of_a_call_does_not_depend_on_where_its_array_lies(self):
        swell.triton.simulate("gfx942")
        memory = bytearray(1 << 23)
        arrays = [np.frombuffer(memory, "f4", 1 << 20, offset) for offset in range(0, 128, 16)]
        times = {do_bench(lambda x=x: increment[(x.size // 256,)](x, x.size, TILE=256)) for x in arrays}
        self.assertEqual(len(times), 1)

    def test_print_and_assert(self):
        for chip in CHIPS[:2]:
            swell.triton.simulate(chip)
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                report[(1,)](np.array([7, 42], "i4"), debug=True, num_warps=1)
            self.assertRegex(printed.getvalue(), r"pid \(0, 0, 0\) idx \(1\) value: 42\n")
            with contextlib.redirect_stderr(io.StringIO()) as said, contextlib.redirect_stdout(said):
                with self.assertRaisesRegex(swell.Error, "kernel 'report'.*trap"):
                    report[(1,)](np.array([7, 420], "i4"), debug=True, num_warps=1)
            self.assertIn("too large", said.getvalue())

    def test_fault_names_the_python_line(self):
        with self.assertRaisesRegex(swell.Error, r"(?s)kernel 'gather_through'.*test_triton.py:\d+"):
            gather_through[(1,)](np.zeros(2, "u8"), np.zeros(2, "f4"))

    def test_table_of_pointers(self):
        tensors, out = [swell.triton.Tensor(np.array([value], "f4")) for value in (3, 5)], np.zeros(2, "f4")
        gather_through[(1,)](np.array([tensor.data_ptr() for tensor in tensors], "u8"), out)
        self.assertEqual(out.tolist(), [3, 5])

    def test_descriptor_tuple_and_bfloat(self):
        values, out = RANDOM.integers(-99, 99, (16, 32)).astype("f4"), np.zeros((16, 16), "f4")
        bits = swell.triton.Tensor((values.view("u4") >> 16).astype("u2"), "bfloat16")
        scale_tile[(1,)](TensorDescriptor.from_tensor(bits, [16, 16]), (out, 0.5), True)
        np.testing.assert_array_equal(out, values[:, 16:] / 2)


class Seam(TritonTest):
    def test_caches_are_apart(self):
        ours, _ = self.increment()
        swell.triton.disable()
        theirs, added = self.increment()
        np.testing.assert_array_equal(added, 1)
        self.assertNotEqual(theirs.asm["hsaco"], ours.asm["hsaco"])
        swell.triton.enable(strict=True)
        self.assertEqual(self.increment()[0].asm["hsaco"], ours.asm["hsaco"])

    def test_llvm_optimises_only_if_asked(self):
        inferred = "amdgpu-no-queue-ptr"
        self.assertNotIn(inferred, self.increment()[0].asm["llir"])
        swell.triton.enable(strict=True, flags=["--llvm-optimizer"])
        kernel, added = self.increment()
        self.assertIn(inferred, kernel.asm["llir"])
        np.testing.assert_array_equal(added, 1)

    def test_an_option_of_llvms_gets_one_warning(self):
        with mock.patch.dict(os.environ), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            os.environ.update(DISABLE_LLVM_OPT="disable-lsr", TRITON_ALWAYS_COMPILE="1")
            for _ in range(2):
                increment.device_caches.clear()
                self.increment()
        self.assertEqual(sum("DISABLE_LLVM_OPT=disable-lsr" in str(each.message) for each in caught), 1)

    def test_refusal_falls_back_or_raises(self):
        swell.triton.enable()
        x = np.array([1], "i4")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assertEqual(repeated_nops[(1,)](x, num_warps=1).metadata.compiled_by, "llvm")
        self.assertEqual(x[0], 6)
        self.assertEqual([each.category for each in caught], [swell.triton.FallbackWarning])
        self.assertIn(".irp", str(caught[0].message))
        swell.triton.enable(strict=True)
        with self.assertRaisesRegex(swell.Error, "repeated_nops"):
            repeated_nops[(1,)](x, num_warps=1)

    def test_edited_assembly_overrides_the_kernel(self):
        kernel, _ = self.increment()
        settings = dict(TRITON_KERNEL_OVERRIDE="1", TRITON_ALWAYS_COMPILE="1", TRITON_OVERRIDE_DIR=str(self.folder))
        with mock.patch.dict(os.environ, settings), contextlib.redirect_stdout(io.StringIO()):
            edited = kernel.asm["amdgcn"].replace("v_add_u32", "v_subrev_u32")
            (folder := Path(get_override_manager(kernel.src.hash()).cache_dir)).mkdir()
            (folder / "increment.amdgcn").write_text(edited)
            increment.device_caches.clear()
            kernel, added = self.increment()
        np.testing.assert_array_equal(added, -1)
        self.assertEqual(kernel.metadata.compiled_by, "swell")

    def test_worker_processes_follow(self):
        script = f"import site; site.addsitedir('{ROOT}/python'); import triton, sys; "
        script += "print(sys.modules['swell.triton'].is_enabled(), triton.runtime.driver.active.get_current_target())"
        printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        self.assertRegex(printed, "^True .*gfx942")


if __name__ == "__main__":
    unittest.main()
