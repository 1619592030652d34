"""The Python package: compiling, running with NumPy arrays, and its refusals."""

import subprocess
import unittest

import numpy as np

import swell
from swell._library import library_path

SOURCE = """
kernel void scale(global float* x, float factor, int count, local float* spare) {
  int at = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  if (at < count) x[at] *= factor;
}"""
CODE = swell.compile(SOURCE, "gfx1100", name="scale.cl")


def scale(x, factor=2, count=100, **keys):
    return swell.run(CODE, "scale", [x, factor, count, swell.Local(4)], grid=2, block=64, **keys)


class Package(unittest.TestCase):
    def test_array_changes_in_place(self):
        x = np.arange(100, dtype="f4")
        statistics = scale(x, cycles=True)
        np.testing.assert_array_equal(x, 2 * np.arange(100))
        self.assertEqual(statistics.waves, 4)
        self.assertGreater(statistics.cycles, statistics.instructions / 4)

    def test_pointer_into_a_buffer(self):
        x = np.ones(4, "f4")
        scale(swell.Pointer(x, 8), np.float32(3), 2)
        self.assertEqual(x.tolist(), [1, 1, 3, 3])

    def test_fault_is_an_error(self):
        with self.assertRaises(swell.Error) as raised:
            scale(np.ones(99, "f4"))
        self.assertEqual(raised.exception.diagnostics[0].function, "kernel 'scale'")

    def test_arguments_that_do_not_fit(self):
        x = np.ones(100, "f4")
        self.assertRaisesRegex(TypeError, "argument 2 .*integer", scale, x, 2, 1.5)
        self.assertRaisesRegex(TypeError, "argument 1 .*4 bytes", scale, x, np.float64(2))
        self.assertRaisesRegex(OverflowError, "32 bits", scale, x, 2, 1 << 32)
        self.assertRaisesRegex(ValueError, "contiguous", scale, np.ones(200, "f4")[::2])
        self.assertRaisesRegex(swell.Error, "takes 4 arguments", swell.run, CODE, "scale", [x])
        x.flags.writeable = False
        self.assertRaisesRegex(swell.Error, "read-only", scale, x)

    def test_source_error_has_its_place(self):
        with self.assertRaises(swell.Error) as raised:
            swell.compile("\nkernel void k() { missing(); }", "gfx942", name="k.cl")
        self.assertEqual([(each.file, each.line) for each in raised.exception.diagnostics], [("k.cl", 2)])

    def test_info(self):
        (kernel,) = swell.info(CODE).kernels
        self.assertEqual([argument.type for argument in kernel.arguments], ["float*", "float", "int", "float*"])
        self.assertEqual((kernel.wave_size, kernel.occupancy.waves_per_simd), (32, 16))

    def test_assembly_gives_the_same_code(self):
        made = swell.compile_with_assembly(SOURCE, "gfx1100", name="scale.cl")
        self.assertEqual(made.code, CODE)
        self.assertEqual(swell.disassemble(swell.assemble(made.assembly)), swell.disassemble(CODE))

    def test_library_exports_only_its_own_symbols(self):
        listing = subprocess.check_output(["llvm-nm-22", "-Dj", "--defined-only", library_path()], text=True).split()
        self.assertIn("swell_compile", [name.split("@")[0] for name in listing])
        self.assertEqual([name for name in listing if not name.lower().startswith("swell_")], [])


if __name__ == "__main__":
    unittest.main()
