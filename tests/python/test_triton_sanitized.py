"""The sanitizer from Python: on `swell.run`, on a device, and on Triton's kernels by their lines."""

import linecache
import os
import tempfile
import unittest
from unittest import mock

import numpy as np
import triton.language as tl

import swell
import swell.triton
import triton

TWICE = """kernel void twice(global const float* in, global float* out) {
  const int at = __builtin_amdgcn_workitem_id_x();
  out[at] = 2 * in[at];
}"""


@triton.jit
def total(x, out, ATOMIC: tl.constexpr):
    part = tl.sum(tl.load(x + tl.program_id(0) * 512 + tl.arange(0, 512)))  # reads
    if ATOMIC:
        tl.atomic_add(out, part)
    else:
        tl.store(out, tl.load(out) + part)  # races


@triton.jit
def locked_total(x, out, lock):
    part = tl.sum(tl.load(x + tl.program_id(0) * 512 + tl.arange(0, 512)))
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    sum = tl.load(out) + part
    tl.debug_barrier()
    tl.store(out, sum)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


class Sanitizing(unittest.TestCase):
    def findings_of(self, launch):
        with self.assertRaises(swell.Error) as raised:
            launch()
        return raised.exception.findings


class Library(Sanitizing):
    def test_run(self):
        code = swell.compile(TWICE, "gfx1100", name="twice.cl", flags=["-nogpulib", "--sanitize"])
        values, out = swell.empty(64), np.zeros(64, "f4")
        values[:63] = 1
        swell.run(code, "twice", [values, out], block=64)
        swell.run(code, "twice", [values, out], block=64, sanitize=["race", "barrier"])
        swell.run(code, "twice", [values, out], block=63, sanitize=True)
        (finding,) = self.findings_of(lambda: swell.run(code, "twice", [values, out], block=64, sanitize=True))
        self.assertEqual((finding.check, finding.count, finding.events[1].work_item), ("uninitialised", 1, (63, 0, 0)))
        self.assertEqual(finding.events[1].action, "read it from offset 252")

    def test_device(self):
        with swell.Device("gfx942", sanitize="uninitialised") as device:
            module = device.load(TWICE, name="twice.cl", flags=["-nogpulib"])
            zeros, fresh = device.allocate(256), device.allocate(256, "the input", initialised=False)
            (finding,) = self.findings_of(lambda: module.launch("twice", [fresh, zeros], block=64))
            self.assertEqual((finding.variable, finding.events[0].positions[0].line), ("the input", 3))
            module.launch("twice", [device.allocate(256), fresh], block=64)
            module.launch("twice", [fresh, zeros], block=64)


class Triton(Sanitizing):
    def setUp(self):
        cache = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(mock.patch.dict(os.environ, TRITON_CACHE_DIR=cache))
        self.addCleanup(swell.triton.simulate, None)
        self.addCleanup(swell.triton.disable)

    def assertNames(self, event, comment):
        lines = [linecache.getline(position.file, position.line) for position in event.positions]
        self.assertTrue(any(line.rstrip().endswith(comment) for line in lines), lines)

    def check(self, chip):
        swell.triton.simulate(chip, sanitize=True)
        x, out = np.ones(2048, "f4"), np.zeros(1, "f4")
        total[(4,)](x, out, True)
        locked_total[(4,)](x, out, np.zeros(1, "i4"))
        self.assertEqual(out[0], 4096)

        races = self.findings_of(lambda: total[(4,)](x, out, False))
        self.assertEqual({finding.check for finding in races}, {"race"})
        for event in races[0].events:
            self.assertNames(event, "# races")

        x = swell.empty(2048)
        x[:2047] = 1
        (finding,) = self.findings_of(lambda: total[(4,)](x, out, True))
        self.assertEqual((finding.check, finding.events[1].workgroup), ("uninitialised", (3, 0, 0)))
        self.assertNames(finding.events[1], "# reads")

    def test_in_swells_code(self):
        swell.triton.enable(strict=True)
        self.check("gfx942")

    def test_in_llvms_code(self):
        self.check("gfx1100")


if __name__ == "__main__":
    unittest.main()
