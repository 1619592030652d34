"""Other projects' OpenCL programs under `swell exec`: clinfo, and samples of Piglit's and CLBlast's tests."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from harness import SWELL, execute

ROOT = Path(__file__).resolve().parents[2]
# These fail on PoCL as well; docs/opencl.md says what each expects.
AGAINST_OPENCL_3 = "programwithbinary|getcommandqueueinfo|getdeviceinfo|addressforplatform"
TIME_A_LOAD = """
import pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
program = cl.Program(context, "kernel void k(global int* p) { p[0] += 1; }").build()
event = program.k(queue, (1,), None, cl.Buffer(context, cl.mem_flags.READ_WRITE, 4))
event.wait()
print(event.profile.end - event.profile.start)
"""


def use_rocm_library():
    fetched = subprocess.run([ROOT / "scripts/hip-sdk"], stdout=subprocess.PIPE, text=True)
    if fetched.returncode == 77:
        raise unittest.SkipTest("ROCm's device library comes from conda-forge, which needs micromamba")
    fetched.check_returncode()
    return os.environ | {"HIP_DEVICE_LIB_PATH": f"{fetched.stdout.strip()}/lib/amdgcn/bitcode"}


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
        self.assertGreater(self.passes("piglit", "--match=^api@", f"--skip={AGAINST_OPENCL_3}", "--every=2"), 14)
        self.assertGreater(self.passes("piglit", "--match=^program@execute", "--every=80", "--target=gfx942"), 5)

    def test_a_program_of_clblast(self):
        self.assertEqual(self.passes("clblast", "--match=xscal$", "--target=gfx942"), 1)

    def test_rough_time_counts_instructions(self):
        def nanoseconds(rough):
            environment = os.environ | {"SWELL_OPENCL_ROUGH_TIME": rough, "PYOPENCL_NO_CACHE": "1"}
            return int(self.assert_succeeds(SWELL, "exec", sys.executable, "-c", TIME_A_LOAD, env=environment))

        self.assertIn(nanoseconds("1"), range(4, 30))
        for off in ("0", "false"):
            self.assertGreater(nanoseconds(off), 300)

    def test_images_and_sub_groups_with_rocms_library(self):
        environment = use_rocm_library()
        for chip in ("gfx803", "gfx906", "gfx1030", "gfx1100", "gfx1200"):
            with self.subTest(chip):
                script = Path(__file__).with_name("opencl_features.py")
                self.assert_succeeds(SWELL, "exec", f"-mcpu={chip}", sys.executable, script, env=environment)


if __name__ == "__main__":
    unittest.main()
