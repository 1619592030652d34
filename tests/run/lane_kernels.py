"""Runs small kernels, compiled by Swell and by llc, on the simulator, and compares their results with NumPy's.

A kernel is the body of a function in LLVM IR. It runs as one workgroup of two waves, and finds at hand:
  %id, %lane    its work-item and its lane
  %x, %y        dwords of `Wave.x` and `Wave.y`, one for each work-item
  %n            `Wave.n`, which is uniform
  %in, %out     the buffer that holds `Wave.words`, x first, and the results
It defines %r, which is stored at the work-item's place in %out.
"""

import json
import os
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import SWELL, compile_ir, execute


@dataclass(frozen=True)
class Wave:
    cpu: str
    size: int
    n = 5

    def __str__(self):
        return f"{self.cpu}/wave{self.size}"

    @property
    def flags(self):
        return [f"-mattr=+wavefrontsize{self.size}"]

    @property
    def generation(self):
        return int(self.cpu[3:-2])

    @property
    def count(self):
        return 2 * self.size

    @property
    def id(self):
        return np.arange(self.count, dtype=np.uint32)

    @property
    def lane(self):
        return self.id % self.size

    @property
    def words(self):
        return np.random.default_rng(7).integers(0, 2**32, 8192, dtype=np.uint32)

    @property
    def x(self):
        return self.words[: self.count]

    @property
    def y(self):
        return self.words[128 : 128 + self.count]

    def from_lanes(self, values, lanes):
        """For each work-item, the value of that lane of its own wave."""
        return values[self.id - self.lane + np.asarray(lanes).astype(np.uint32) % self.size]

    def per_wave(self, function, values):
        """For each work-item, `function` of the values of its wave."""
        return np.repeat([function(part) for part in values.reshape(2, self.size)], self.size)


GFX803, GFX942 = Wave("gfx803", 64), Wave("gfx942", 64)
GFX11 = [Wave("gfx1100", 32), Wave("gfx1100", 64)]
GFX12 = [Wave("gfx1200", 32), Wave("gfx1200", 64)]
ALL_WAVES = [GFX803, GFX942, *GFX11, *GFX12]


@dataclass
class Kernel:
    name: str
    body: str
    expected: np.ndarray
    result_type: str = "i32"
    data: np.ndarray = None  # in place of Wave.words
    llc_is_right: bool = True

    def text(self, wave):
        return f"""
define amdgpu_kernel void @{self.name}(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n)
    "amdgpu-flat-work-group-size"="1,128" {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %id, {wave.size - 1}
  %x.at = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %y.at = getelementptr i32, ptr addrspace(1) %x.at, i32 128
  %x = load i32, ptr addrspace(1) %x.at
  %y = load i32, ptr addrspace(1) %y.at
{self.body}
  %r.at = getelementptr {self.result_type}, ptr addrspace(1) %out, i32 %id
  store {self.result_type} %r, ptr addrspace(1) %r.at, align 4
  ret void
}}
"""

    @property
    def expected_words(self):
        expected = np.ascontiguousarray(self.expected)
        if self.result_type == "i32" and expected.dtype.itemsize != 4:
            expected = expected.astype(np.uint32)
        return expected.reshape(-1).view(np.uint32)


def compile_module(compiler, source, cpu, flags):
    """`compiler` is "llc", or the optimisation flag for Swell. Returns the path of the code object."""
    tool, more = ("llc", []) if compiler == "llc" else ("swell", [compiler, "-verify-machineinstrs"])
    code = source.with_suffix(f".{compiler}.co")
    code.write_bytes(compile_ir(source.read_text(), cpu, tool, [*flags, *more]))
    return code


class KernelTest(unittest.TestCase):
    compilers = ("llc", "-O3", "-O0")

    def check(self, kernels_for, waves=ALL_WAVES, globals_text=""):
        """`kernels_for` gives the kernels for a Wave. They share a module with `globals_text`."""
        for wave in waves:
            kernels = list(kernels_for(wave))
            self.assertTrue(kernels)
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(os.environ.get("SWELL_KEEP_IN", scratch), self._testMethodName, f"{wave.cpu}-{wave.size}")
                folder.mkdir(parents=True, exist_ok=True)
                source = folder / "kernels.ll"
                texts = [kernel.text(wave) for kernel in kernels]
                source.write_text("\n".join(['target triple = "amdgcn-amd-amdhsa"', globals_text, *texts]))
                for compiler in self.compilers:
                    with self.subTest(wave=str(wave), compiler=compiler):
                        runnable = [kernel for kernel in kernels if compiler != "llc" or kernel.llc_is_right]
                        self.run_all(compile_module(compiler, source, wave.cpu, wave.flags), runnable, wave)

    def run_all(self, code, kernels, wave):
        folder = code.parent
        launches = []
        for kernel in kernels:
            np.save(folder / f"{kernel.name}.in.npy", wave.words if kernel.data is None else kernel.data)
            results = {"type": "u32", "count": kernel.expected_words.size, "save": f"{kernel.name}.npy"}
            arguments = [{"buffer": f"{kernel.name}.in.npy"}, results, {"type": "i32", "value": wave.n}]
            launches.append({"kernel": kernel.name, "grid": [1], "block": [wave.count], "args": arguments})
        (folder / "launch.json").write_text(json.dumps(launches))
        tolerance = ["--tolerate=all"] if ".llc" in code.suffixes else []
        execute(SWELL, "run", code, folder / "launch.json", "--out", folder, *tolerance)
        wrong = []
        for kernel in kernels:
            got, expected = np.load(folder / f"{kernel.name}.npy"), kernel.expected_words
            wrong += [
                f"{kernel.name}[{at}] is {got[at]:#x}, not {expected[at]:#x}"
                for at in np.flatnonzero(got != expected)[:1]
            ]
        self.assertFalse(wrong, "\n".join(wrong))
