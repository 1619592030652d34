"""The library that Triton loads through TRITON_AMD_CODEGEN_PATH, called as Triton's compiler.py calls it.

With a folder of cases as its argument, it runs those instead: each has CHIP.bc and a launch file.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import unittest
from ctypes import byref, c_char_p, c_size_t, c_uint8, c_uint32, c_void_p
from pathlib import Path

import numpy as np

from harness import GCN_TARGETS, HSA, SWELL, Failure, execute, link, run

TEXTS = ("triple", "processor", "features", "abi", "flags", "disabled_passes")
SWITCHES = ("fuses", "disables_optimisation", "canonicalises", "dumps", "times")
LIBRARY = ctypes.CDLL(str(Path(SWELL).parent / "runtimes/libswell-triton.so"), mode=os.RTLD_LOCAL | os.RTLD_NOW)
LIBRARY.triton_amdgpu_revision.restype = c_char_p

KERNEL = """
@table = internal addrspace(4) constant [2 x float] [float 1.000244140625, float 3.0]
define amdgpu_kernel void @k(ptr addrspace(1) inreg %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %entry = getelementptr float, ptr addrspace(4) @table, i32 %id
  %x = load float, ptr addrspace(4) %entry
  %square = fmul float %x, %x
  %y = call float @less(float %square)
  %place = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %y, ptr addrspace(1) %place
  ret void
}
define internal float @less(float %x) {
  %y = fsub float %x, 1.0
  ret float %y
}
"""


class Options(ctypes.Structure):
    _fields_ = [("version", c_uint32), *((name, c_char_p) for name in TEXTS), *((name, c_uint8) for name in SWITCHES)]


def call(function, data, *more):
    made, size, error = c_void_p(), c_size_t(), c_void_p()
    status = function(data, c_size_t(len(data)), *more, byref(made), byref(size), byref(error))
    content = ctypes.string_at(error) if status else ctypes.string_at(made, size.value)
    LIBRARY.triton_amdgpu_free(error if status else made)
    if status:
        raise Failure(content.decode())
    return content


def to_assembly(ir, chip, version=1, triple=HSA, **settings):
    options = Options(version, triple.encode(), chip.encode(), b"", b"", **settings)
    return call(LIBRARY.triton_amdgpu_compile, ir, byref(options))


def to_code(ir, chip, **settings):
    text = to_assembly(ir, chip, **settings)
    return link(call(LIBRARY.triton_amdgpu_assemble, text, HSA.encode(), chip.encode(), b""))


def results(chip, **settings):
    out = np.zeros(2, np.float32)
    run(to_code(KERNEL.encode(), chip, **settings), "k", [out], block=2)
    return out.tolist()


class Library(unittest.TestCase):
    def test_every_family(self):
        for chip in GCN_TARGETS:
            self.assertEqual(results(chip), [2**-11, 8])

    def test_options(self):
        self.assertEqual(results("gfx942", fuses=1, triple="amdgpu9.42-amd-amdhsa"), [2**-11 + 2**-24, 8])
        self.assertEqual(results("gfx942", disables_optimisation=1), [2**-11, 8])

    def test_refusals(self):
        with self.assertRaisesRegex(Failure, "kernel.llir:1:1: error"):
            to_assembly(b"frobnicate", "gfx942")
        with self.assertRaisesRegex(Failure, "version 1"):
            to_assembly(KERNEL.encode(), "gfx942", version=2)

    def test_an_option_without_a_counterpart_gets_one_warning(self):
        script = "from test_codegen_library import *\nfor _ in 'ab': "
        script += "to_assembly(KERNEL.encode(), 'gfx942', flags=b'amdgpu-use-amdgpu-trackers,sink-insts')"
        environment = os.environ | {
            "SWELL": SWELL,
            "PYTHONPATH": f"{Path(__file__).parent}:{Path(__file__).parents[1]}",
        }
        said = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stderr
        self.assertEqual(said, "swell: warning: Triton asks for LLVM's option 'sink-insts', which Swell ignores\n")

    def test_revision(self):
        self.assertRegex(LIBRARY.triton_amdgpu_revision().decode(), r"^swell-[\d.]+-[1-9]\d+-\d+$")


def run_cases(folder):
    chips = execute(SWELL, "print", "targets").decode().split()
    modules = [path for path in sorted(folder.glob("*/*.bc")) if path.stem in chips]
    for module in modules:
        own = module.with_name(f"launch.{module.stem}.json")
        code = to_code(execute("llvm-dis-22", module, "-o", "-"), module.stem, fuses=1)
        with tempfile.TemporaryDirectory() as out:
            execute(
                SWELL, "run", "-", own if own.exists() else module.with_name("launch.json"), "--out", out, stdin=code
            )
    print(f"{len(modules)} passed, 0 failed")
    return 0 if modules else 1


if __name__ == "__main__":
    if sys.argv[1:] and Path(sys.argv[1]).is_dir():
        sys.exit(run_cases(Path(sys.argv[1])))
    unittest.main()
