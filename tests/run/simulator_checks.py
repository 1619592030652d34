"""The base of the tests that a check of the simulator fires on one kernel and is quiet on another."""

import unittest

import numpy as np

from assembly_kernels import kernel
from harness import Failure, run

POINTER = "v_mov_b32 v2, s4; v_mov_b32 v3, s5;"


class CheckTest(unittest.TestCase):
    def launch(self, body, target="gfx942", block=1, grid=1, lds=64, flags=(), **directives):
        buffer = np.zeros(16, np.uint32)
        run(kernel(body, target, 1, **directives), "test", [buffer], grid, block, flags, lds=lds)
        return buffer

    def assert_faults(self, message, *arguments, **keys):
        with self.assertRaisesRegex(Failure, f"swell exited 1: .*in kernel 'test': at 0x[0-9a-f]+.*{message}"):
            self.launch(*arguments, **keys)

    def assert_needs(self, pattern, enough, too_little, message, target="gfx942", **keys):
        with self.subTest(pattern=pattern, target=target):
            self.launch(pattern.format(enough), target, **keys)
            self.assert_faults(message, pattern.format(too_little), target, **keys)
