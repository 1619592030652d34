"""Other projects' OpenCL programs under `swell exec`: clinfo, and samples of Piglit's and CLBlast's tests."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

from harness import SWELL, execute

ROOT = Path(__file__).resolve().parents[2]


class Programs(unittest.TestCase):
    def assert_succeeds(self, *command, **options):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def passes(self, *arguments):
        output = self.assert_succeeds(sys.executable, ROOT / "bench/run_opencl_suite.py", "--verbose", *arguments)
        return len(re.findall("^pass ", output, re.M))

    def test_clinfo_lists_the_device_and_no_query_fails(self):
        self.assertRegex(execute(SWELL, "exec", "-mcpu=gfx1200", "clinfo", "--list").decode(), "Swell\n.*gfx1200\n$")
        listing = execute(SWELL, "exec", "clinfo").decode()
        self.assertRegex(listing, "Device Version +OpenCL 3.0 Swell")
        self.assertNotRegex(listing, "<.*(error|mismatch)")

    def test_a_sample_of_piglit(self):
        self.assertGreater(self.passes("piglit", "--match=^api@", "--every=3"), 10)
        self.assertGreater(self.passes("piglit", "--match=^program@", "--every=60", "--target=gfx942"), 8)

    def test_a_program_of_clblast(self):
        self.assertEqual(self.passes("clblast", "--match=xscal$", "--target=gfx942"), 1)


if __name__ == "__main__":
    unittest.main()
