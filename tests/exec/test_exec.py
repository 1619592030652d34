"""`swell exec`: what it does for any program, and HIP programs on AMD's own runtime."""

import json
import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import SWELL, execute

ROOT = Path(__file__).resolve().parents[2]
SOURCE = Path(__file__).with_name("features.hip")
CHIPS = ("gfx942", "gfx1100")


def swell_exec(*words, **options):
    return subprocess.run([SWELL, "exec", *map(str, words)], capture_output=True, text=True, timeout=200, **options)


class AnyProgram(unittest.TestCase):
    def test_words_streams_and_status_are_the_programs(self):
        done = swell_exec("-mcpu=gfx1100", "sh", "-c", 'cat; echo "$0 $1"; exit 3', "--stats", "a b", input="in ")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (3, "in --stats a b\n", ""))

    def test_a_signal_goes_to_the_program_and_comes_back(self):
        with tempfile.TemporaryDirectory() as folder:
            command = [SWELL, "exec", "sh", "-c", "echo ready; exec sleep 100"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": folder}) as running:
                running.stdout.readline()
                running.terminate()
                self.assertEqual(running.wait(50), -signal.SIGTERM)
            self.assertEqual(os.listdir(folder), [])

    def test_refusals(self):
        for words, message in [
            ([], "needs a program"),
            (["./absent"], "./absent: error: cannot run: No such file"),
            (["-mcpu=gfx9999", "true"], "gfx9999"),
            (["-mcpu=cypress", "true"], "32 bits"),
            (["--profile", "true"], "--profile needs --stats"),
            (["-O3", "true"], "has no flag '-O3'"),
        ]:
            with self.subTest(words):
                done = swell_exec(*words)
                self.assertEqual(done.returncode, 1)
                self.assertIn(message, done.stderr)


def build_hip(source, chip, program, *launcher):
    fetched = subprocess.run([ROOT / "scripts/hip-sdk"], stdout=subprocess.PIPE, text=True)
    if fetched.returncode == 77:
        raise unittest.SkipTest("AMD's HIP runtime comes from conda-forge, which needs micromamba")
    fetched.check_returncode()
    sdk, host = Path(fetched.stdout.strip()), program.with_suffix(".o")
    execute(
        *(*launcher, "clang++-22", "-x", "hip", "-std=c++17", "-Xarch_device", "-O2", "-gline-tables-only", "-w"),
        *(f"--offload-arch={chip}", "-fhip-new-launch-api", f"--rocm-path={sdk}/debian/usr"),
        *(f"--rocm-device-lib-path={sdk}/lib/amdgcn/bitcode", f"-I{sdk}/debian/usr/include"),
        *("-D__HIP_PLATFORM_AMD__", f"-D__AMDGCN_WAVEFRONT_SIZE={64 if chip.startswith('gfx9') else 32}"),
        *("-include", ROOT / "bench/corpus/drivers/hip-prelude.h", "-c", source, "-o", host),
    )
    execute("clang++-22", host, f"-L{sdk}/lib", f"-Wl,-rpath,{sdk}/lib", "-lamdhip64", "-lhiprtc", "-o", program)


class Hip(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for chip in CHIPS:
            build_hip(SOURCE, chip, cls.folder / chip)
        cls.program = cls.folder / CHIPS[0]

    def test_features(self):
        for chip in CHIPS:
            with self.subTest(chip):
                features = "streams elapsed graph memory variables heap cooperative rtc".split()
                done = swell_exec(f"-mcpu={chip}", self.folder / chip, *features)
                self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "the cells hold 42\n", ""))

    def test_a_fault_names_the_kernel_the_line_and_the_allocation(self):
        done = swell_exec(self.program, "overrun")
        self.assertEqual(done.returncode, -signal.SIGABRT)
        line = next(at for at, text in enumerate(SOURCE.read_text().splitlines(), 1) if text.endswith("// overruns"))
        self.assertRegex(done.stderr, rf"features.hip:{line}\b.* at offset 400 of the device memory .* has 400 bytes")
        self.assertIn("the kernel is add(int*, int)", done.stderr)
        offset = re.search(r"allocated at gfx942\+\w+ from gfx942\+(\w+)", done.stderr)[1]
        self.assertIn(b"zeros", execute("llvm-addr2line-22", "-fie", self.program, offset))

    def test_freed_managed_memory_and_an_assertion_end_the_program(self):
        for feature, message in [("freed", "reads 4 bytes"), ("assertion", "assertion `value > 0' failed")]:
            with self.subTest(feature):
                done = swell_exec(self.program, feature)
                self.assertEqual(done.returncode, -signal.SIGABRT)
                self.assertIn(message, done.stderr)

    def test_a_fault_in_a_child_is_not_lost(self):
        done = swell_exec("sh", "-c", '"$0" overrun; true', self.program)
        self.assertEqual(done.returncode, 1)
        self.assertIn("exited with 0, but 1 of its launches ended in a fault", done.stderr)

    def test_statistics_and_the_report_cover_every_child(self):
        statistics, report = self.folder / "out/stats.json", self.folder / "report.html"
        done = swell_exec("--stats", statistics, "--report", report, "sh", "-c", '"$0" graph; "$0" rtc', self.program)
        self.assertEqual(done.returncode, 0, done.stderr)
        launches = [each for each in json.loads(statistics.read_text()) if not each["kernel"].startswith("__amd")]
        self.assertEqual([each["kernel"] for each in launches], ["_Z3addPii"] * 6 + ["set"])
        self.assertTrue(all(each["cycles"] > 0 and "profile" not in each for each in launches))
        for part in ('"kernel":"set"', '"kernel":"_Z3addPii"', "// overruns"):
            self.assertIn(part, report.read_text())


if __name__ == "__main__":
    unittest.main()
