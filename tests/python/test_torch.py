"""Triton on PyTorch's tensors: by itself, and through the pytest plug-in that stands in for the "cuda" device."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SUITE = Path(__file__).with_name("cuda_suite.py")
CACHE = tempfile.TemporaryDirectory()

LATE_IMPORT = """
import swell.triton
swell.triton.simulate("gfx942")
import sys
assert "torch" not in sys.modules
import torch
from cuda_suite import gather_through
values, out = torch.tensor([1.0, 2.0]), torch.zeros(2)
gather_through[(1,)](torch.tensor([values[1:].data_ptr(), values.data_ptr()]), out)
assert out.tolist() == [2, 1] and not torch.cuda.is_available()
"""

EMPTY_TENSOR = """
import torch, swell, swell.triton
swell.triton.simulate("gfx942", cuda=True, sanitize=True)
from cuda_suite import gather_through
values, out = torch.empty(2, device="cuda"), torch.empty(2, device="cuda")
table = torch.tensor([values[1:].data_ptr(), values.data_ptr()], device="cuda")
try:
    gather_through[(1,)](table, out)
except swell.Error as error:
    print(error.findings[0].check)
values.fill_(1)
gather_through[(1,)](table, out)
"""


def python(*arguments):
    paths = [os.path.abspath(path) for path in os.environ["PYTHONPATH"].split(":")]
    environment = os.environ | {"TRITON_CACHE_DIR": CACHE.name, "PYTHONPATH": ":".join(paths)}
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, env=environment, cwd=SUITE.parent
    )
    return done.returncode, done.stdout + done.stderr


def pytest(*arguments):
    return python("-m", "pytest", "-p", "swell.pytest_plugin", "-p", "no:cacheprovider", *arguments, SUITE)


class Torch(unittest.TestCase):
    def test_a_suite_runs_unchanged_and_its_overrun_fails(self):
        for arguments in (["--swell=gfx942", "--swell-compiler=strict"], ["--swell=gfx1100", "-n1"]):
            with self.subTest(arguments):
                _, text = pytest(*arguments)
                self.assertIn("1 failed, 9 passed", text)
                self.assertRegex(text, r"Fault: .*cuda_suite.py:\d+.* out of bounds at offset 400 .* 400 bytes")

    def test_an_unknown_chip_is_a_usage_error(self):
        status, text = pytest("--swell=gfx1")
        self.assertEqual(status, 4)
        self.assertIn("no chip 'gfx1'", text)

    def test_an_empty_tensor_is_uninitialised(self):
        self.assertEqual(python("-c", EMPTY_TENSOR), (0, "uninitialised\n"))

    def test_cpu_tensors_need_no_plug_in(self):
        status, text = python("-c", LATE_IMPORT)
        self.assertEqual(status, 0, text)


if __name__ == "__main__":
    unittest.main()
