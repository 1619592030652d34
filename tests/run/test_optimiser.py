"""Whole kernels give the right values after --optimize, and inputs that would grow without bound do not."""

import sys
import unittest
from pathlib import Path
from random import Random

import numpy as np

from harness import compile_ir, execute, run

BENCH = Path(__file__).resolve().parents[2] / "bench"
sys.path.insert(0, str(BENCH))
import irtext  # noqa: E402
import make_optimiser_cases  # noqa: E402

FLAGS = ["--optimize", "-verify-machineinstrs"]
LANES = 16

CALLS = """
define internal i32 @bump(ptr addrspace(5) byval([4 x i32]) align 4 %copy, i32 %at) {
  %place = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %at
  %old = load i32, ptr addrspace(5) %place
  %id = call i32 @id.x()
  %new = add i32 %old, %id
  store i32 %new, ptr addrspace(5) %place
  %first = load i32, ptr addrspace(5) %copy
  ret i32 %first
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %array = alloca [4 x i32], align 4, addrspace(5)
  store <4 x i32> <i32 100, i32 200, i32 300, i32 400>, ptr addrspace(5) %array, align 4
  %id = call i32 @id.x()
  %at = and i32 %id, 3
  %one = call i32 @bump(ptr addrspace(5) byval([4 x i32]) align 4 %array, i32 %at)
  %other = call i32 @bump(ptr addrspace(5) byval([4 x i32]) align 4 %array, i32 0)
  %own = load i32, ptr addrspace(5) %array
  %both = add i32 %one, %other
  %all = add i32 %both, %own
  %place = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  store i32 %all, ptr addrspace(1) %place
  ret void
}
"""

# Two values that are carried round a loop an element at a time.
PAIRS = """
define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %n) #0 {
entry:
  %id = call i32 @id.x()
  %place = getelementptr inbounds <2 x T>, ptr addrspace(1) %data, i32 %id
  %v = load <2 x T>, ptr addrspace(1) %place
  %a = extractelement <2 x T> %v, i32 0
  %b = extractelement <2 x T> %v, i32 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi T [ 1.0, %entry ], [ %nextX, %loop ]
  %y = phi T [ 2.0, %entry ], [ %nextY, %loop ]
  %twiceX = fmul T %x, 2.0
  %nextX = fsub T %twiceX, %a
  %twiceY = fmul T 2.0, %y
  %nextY = fsub T %twiceY, %b
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %low = insertelement <2 x T> poison, T %nextX, i32 0
  %both = insertelement <2 x T> %low, T %nextY, i32 1
  store <2 x T> %both, ptr addrspace(1) %place
  ret void
}
"""


class Values(unittest.TestCase):
    def test_an_inlined_callee_changes_only_its_own_copy(self):
        ids = np.arange(LANES)
        for target, flags in (("gfx942", FLAGS), ("gfx803", FLAGS), ("cypress", FLAGS), ("cypress", [])):
            with self.subTest(target, flags=flags):
                out = np.zeros(LANES, np.int32)
                run(compile_ir(irtext.module(target, CALLS), target, flags=flags), "k", [out], block=LANES)
                np.testing.assert_array_equal(out, 300 + ids + ids * (ids % 4 == 0))

    def test_paired_floats_keep_their_elements_apart(self):
        for name, dtype, packed in (("half", np.float16, b"v2f16"), ("float", np.float32, b"v2f32")):
            with self.subTest(name):
                module = irtext.module("gfx942", PAIRS.replace(" T", f" {name}"))
                self.assertIn(b"fsub." + packed, compile_ir(module, "gfx942", flags=[*FLAGS, "-filetype=gir"]))
                data = np.arange(2 * LANES, dtype=dtype)
                expected = 8 * np.tile([1, 2], LANES) - 7 * data
                run(compile_ir(module, "gfx942", flags=FLAGS), "k", [data, np.uint32(3)], block=LANES)
                np.testing.assert_array_equal(data, expected)

    def test_random_kernels_with_calls_and_flat_pointers(self):
        flags = [f"--flag={flag}" for flag in FLAGS]
        report = execute(sys.executable, BENCH / "run_corner_kernels.py", "--seed=7000", "--count=60", *flags)
        self.assertEqual(report.decode().strip(), "60 passed, 0 failed")


class Limits(unittest.TestCase):
    def test_growth_stops_long_before_two_to_the_fortieth(self):
        shapes = make_optimiser_cases.call_tree, make_optimiser_cases.forced_call_tree
        for shape in (*shapes, make_optimiser_cases.nested_unrolling):
            with self.subTest(shape.__name__):
                module = irtext.module("gfx942", shape(Random(1), 40))
                text = compile_ir(module, "gfx942", flags=["--optimize", "-filetype=gir"])
                self.assertLess(text.count(b"\n"), 200_000)


if __name__ == "__main__":
    unittest.main()
