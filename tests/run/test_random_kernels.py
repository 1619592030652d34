"""Seeded random kernels with tangled control flow give the values that the same IR gives on the host."""

import sys
import tempfile
import unittest
from pathlib import Path

from harness import GCN_TARGETS, Failure, execute

BENCH = Path(__file__).resolve().parents[2] / "bench"
TARGETS = [f"--target={target}" for target in GCN_TARGETS]


class RandomKernels(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        execute(sys.executable, BENCH / "make_random_cases.py", cls.folder, "--seed=5000", "--count=12", *TARGETS)

    def check(self, *flags):
        flags = [f"--flag={flag}" for flag in ("-verify-machineinstrs", *flags)]
        try:
            report = execute(sys.executable, BENCH / "run_cases.py", self.folder, *TARGETS, *flags, "-j1")
        except Failure as failure:
            self.fail(f"rerun bench/run_cases.py on seeds 5000 to 5011 with {flags}: {failure}")
        self.assertEqual(report.decode().strip(), "48 passed, 0 failed")

    def test_optimised(self):
        self.check()

    def test_unoptimised(self):
        self.check("-O0")

    def test_pipelined_by_peeling(self):
        self.check("-pipeliner-force-stages=3", "-pipeliner-experimental-cg")


if __name__ == "__main__":
    unittest.main()
