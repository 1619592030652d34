"""Seeded kernels with poison, wild indices, generic pointers and waves that cooperate give their model's values."""

import subprocess
import sys
import unittest
from pathlib import Path

RUNNER = Path(__file__).resolve().parents[2] / "bench" / "run_corner_kernels.py"


class CornerKernels(unittest.TestCase):
    def check(self, count, *flags):
        done = subprocess.run(
            [sys.executable, RUNNER, f"--count={count}", "-j1", *flags], stdout=subprocess.PIPE, text=True
        )
        self.assertEqual(done.stdout, f"{count} passed, 0 failed\n")

    def test_every_chip(self):
        self.check(4000)

    def test_unoptimised(self):
        self.check(800, "--seed=10000", "--flag=-O0")

    def test_sample(self):
        """Small enough to run under the sanitizers."""
        self.check(120, "--seed=20000", "--target=gfx942", "--target=gfx1200", "--target=cypress")

    def test_the_model_agrees_with_llc(self):
        """llc lets an index that is out of range overwrite other registers."""
        unsafe = "--without=indexed", "--without=guarded_element"
        self.check(160, "--compiler=llc", "--target=gfx942", "--target=gfx1100", *unsafe)


if __name__ == "__main__":
    unittest.main()
