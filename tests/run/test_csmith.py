"""Csmith's programs, at -O0 and -O3, give the checksum that they give on the host."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import GCN_TARGETS

RUNNER = Path(__file__).resolve().parents[2] / "bench" / "run_csmith.py"


class Csmith(unittest.TestCase):
    def test_checksums(self):
        with tempfile.TemporaryDirectory() as cache:
            flags = ["--count=16", "-j1", f"--cache={cache}", *(f"--target={target}" for target in GCN_TARGETS)]
            done = subprocess.run([sys.executable, RUNNER, *flags], stdout=subprocess.PIPE, text=True)
        self.assertEqual(done.stdout, "16 passed, 0 failed\n")


if __name__ == "__main__":
    unittest.main()
