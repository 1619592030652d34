"""On every chip, the examples give right results from llc's code and Swell's, and the witnesses hold."""

import tempfile
import unittest
from pathlib import Path

from harness import GCN_TARGETS, MORE_TARGETS, SWELL, execute, opencl_to_ir
from witness import flow_kernels
from witness.check_cases import NEED_A_LAUNCH, WITNESSES
from witness.witnesses import Subject

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CHIPS = (*GCN_TARGETS, *MORE_TARGETS, "gfx1101", "gfx1102", "gfx1150", "gfx1151", "gfx1201", "gfx11-generic")


def hip_to_ir(source, chip):
    with tempfile.TemporaryDirectory() as folder:
        (header := Path(folder) / "hip/hip_runtime.h").parent.mkdir()
        header.write_bytes(execute(SWELL, "print", "hip-header"))
        device = ["-x", "hip", f"--offload-arch={chip}", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-I", folder]
        return execute("clang-22", *device, "-O3", "-S", "-emit-llvm", "-o", "-", source).decode()


def subjects(chip):
    yield Subject(
        opencl_to_ir((EXAMPLES / "matmul/matmul.cl").read_text(), chip), chip, launch=EXAMPLES / "matmul/launch.json"
    )
    yield Subject(hip_to_ir(EXAMPLES / "hip/saxpy.hip", chip), chip, launch=EXAMPLES / "hip/launch.json")
    yield Subject(flow_kernels.module(chip), chip)


class Examples(unittest.TestCase):
    def test_witnesses(self):
        for chip in CHIPS:
            for at, subject in enumerate(subjects(chip)):
                for name, check in WITNESSES.items():
                    if name != "lowering" and (subject.launch or name not in NEED_A_LAUNCH):
                        with self.subTest(name, chip=chip, subject=at):
                            check(subject)


if __name__ == "__main__":
    unittest.main()
