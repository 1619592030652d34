"""Source in, bundles, `swell info`, traces, and the help that the commands give."""

import json
import os
import random
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import GCN_TARGETS, SWELL, Failure, execute

ROOT = Path(__file__).resolve().parents[2]
MATMUL, SAXPY = ROOT / "examples/matmul/matmul.cl", ROOT / "examples/hip/saxpy.hip"


def swell(*words, stdin=None):
    return execute(SWELL, *words, stdin=stdin).decode()


class Toolchain(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def test_macros_includes_and_the_device_library(self):
        Path("headers").mkdir()
        Path("headers/base.h").write_text("#define BASE 40\n")
        Path("k.cl").write_text(
            '#include "base.h"\n'
            "kernel void k(global int* out) { out[get_global_id(0)] = BASE + MORE + get_group_id(0); }"
        )
        launch = {"kernel": "k", "grid": 2, "block": 2, "args": [{"type": "i32", "count": 4, "save": "out.npy"}]}
        Path("launch.json").write_text(json.dumps(launch))
        for target in (*GCN_TARGETS, "cypress"):
            swell("run", "k.cl", "launch.json", f"-mcpu={target}", "-Iheaders", "-DMORE=2")
            self.assertEqual(np.load("out.npy").tolist(), [42, 42, 43, 43], target)
        with self.assertRaisesRegex(Failure, "k.cl:2:.*MORE"):
            swell("compile", "k.cl", "-mcpu=gfx942", "-Iheaders", "-o", "k.co")

    def test_work_item_functions(self):
        queries = "global_id global_offset global_size local_id local_size group_id num_groups".split()
        stores = "".join(f"*out++ = get_{query}({axis});" for query in queries for axis in range(2))
        last = "if (get_global_id(0) == 15 && get_global_id(1) == 39)"
        Path("k.cl").write_text(f"kernel void k(global int* out) {{ {last} {{ {stores} *out = get_work_dim(); }} }}")
        out = {"type": "i32", "count": 15, "save": "out.npy"}
        launch = {"kernel": "k", "grid": [2, 4], "block": [3, 5], "offset": [10, 20], "args": [out]}
        Path("launch.json").write_text(json.dumps(launch))
        for target in (*GCN_TARGETS, "cypress"):
            swell("run", "k.cl", "launch.json", f"-mcpu={target}")
            self.assertEqual(np.load("out.npy").tolist(), [15, 39, 10, 20, 6, 20, 2, 4, 3, 5, 1, 3, 2, 4, 2], target)

    def test_clang_opens_a_bundle(self):
        swell("compile", SAXPY, "-mcpu=gfx942,gfx1100", "-o", "bundle")
        for target in ("gfx942", "gfx1100"):
            entry = f"--targets=hipv4-amdgcn-amd-amdhsa--{target}"
            execute("clang-offload-bundler-22", "--unbundle", "--type=o", "--input=bundle", entry, "--output=part.co")
            self.assertEqual(
                Path("part.co").read_bytes(), execute(SWELL, "compile", SAXPY, f"-mcpu={target}", "-o", "-")
            )
            swell("run", "bundle", SAXPY.with_name("launch.json"), f"-mcpu={target}")
        with self.assertRaisesRegex(Failure, "choose with -mcpu"):
            swell("disasm", "bundle")

    def test_info_names_the_limit(self):
        (kernel,) = json.loads(swell("info", MATMUL, "-mcpu=gfx942", "--json", "--lds=16384"))["kernels"]
        self.assertEqual(kernel["lds_bytes"], 2 * 16 * 64 * 4)
        self.assertEqual((kernel["occupancy"]["waves_per_simd"], kernel["occupancy"]["limited_by"]), (2, "lds"))

    def test_launch_file_to_start_from_runs(self):
        swell("compile", SAXPY, "-mcpu=gfx1100", "-o", "saxpy.co")
        swell("info", "saxpy.co", "--launch", "-o", "launch.json")
        self.assertRegex(swell("run", "saxpy.co", "launch.json", "--trace"), "(?s)s_load.*s_endpgm")

    def test_reference_is_up_to_date(self):
        self.assertEqual(swell("print", "markdown"), (ROOT / "docs/commands.md").read_text())

    def test_suggestions(self):
        for words, meant in ((["compyle"], "compile"), (["run", "--reprot"], "--report")):
            with self.assertRaisesRegex(Failure, f"did you mean '{meant}'"):
                swell(*words)
        self.assertRegex(swell("--version"), r"^swell \d+\.\d+\.\d+")

    def test_damaged_bitcode_is_never_a_crash(self):
        clang = [shutil.which("clang-22"), "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O1", "-g"]
        bitcode, chooser = execute(*clang, "-c", "-emit-llvm", MATMUL, "-o", "-"), random.Random(1)
        for _ in range(300):
            damaged = bytearray(bitcode)
            damaged[chooser.randrange(len(damaged))] ^= 1 << chooser.randrange(8)
            done = subprocess.run([SWELL, "compile", "-", "-o", "-"], input=damaged, capture_output=True, timeout=60)
            self.assertIn(done.returncode, (0, 1), done.stderr)


if __name__ == "__main__":
    unittest.main()
