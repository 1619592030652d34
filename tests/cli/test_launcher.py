"""`swell cc` in front of clang, alone and in a CMake build, and the code inside what it builds."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import SWELL, Failure, execute, run

PROJECT = Path(__file__).resolve().with_name("hip_project")
RUNTIME = """hipLaunchKernel __hipPushCallConfiguration __hipPopCallConfiguration __hipRegisterFatBinary
             __hipRegisterFunction __hipRegisterVar __hipRegisterManagedVar __hipRegisterSurface __hipRegisterTexture
             __hipUnregisterFatBinary""".split()
KERNEL = '#include <hip/hip_runtime.h>\nextern "C" __global__ void k(int* out) { out[threadIdx.x] = VALUE; }\n'
# LLVM takes this, and Swell does not.
REFUSED = (
    KERNEL + 'asm(".set unused, 1");\n#ifdef __HIP_DEVICE_COMPILE__\n__device__ void f() { asm(".macro m\\n.endm"); }\n'
)
REFUSED += 'extern "C" __global__ void g() { f(); }\n#endif\n'


def results(path, kernel, chip="gfx942"):
    out = np.zeros(4, np.int32)
    run(Path(path).read_bytes(), kernel, [out], block=4, flags=[f"-mcpu={chip}"])
    return out.tolist()


def is_by_llvm(path):
    """lld signs each code object that it links."""
    execute("llvm-objcopy-22", "--dump-section", ".hip_fatbin=bundles", path, "/dev/null")
    return b"LLD" in Path("bundles").read_bytes()


class Launcher(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a b ")))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        shutil.copytree(PROJECT / "include", "include")
        self.flags = ["-nogpuinc", "-nogpulib", "-fhip-new-launch-api", "-O2", "-Iinclude"]
        Path("k.hip").write_text(KERNEL)
        Path("temporary").mkdir()

    def cc(self, *words, before=()):
        environment = os.environ | {"TMPDIR": str(self.folder / "temporary"), "CCACHE_DIR": str(self.folder / "cache")}
        done = subprocess.run([*before, SWELL, "cc", *words], capture_output=True, text=True, env=environment)
        self.assertEqual(list(Path("temporary").iterdir()), [])
        return done.returncode, done.stderr

    def hip(self, *more):
        return ["clang++-22", *self.flags, "--offload-arch=gfx942", "-DVALUE=5", "-c", "k.hip", "-o", "k.o", *more]

    def build_project(self, separate, driver, chips):
        stubs = "".join(f"int {name}(void) {{ return 1; }}\n" for name in RUNTIME)
        execute("clang-22", "-xc", "-c", "-", "-o", "runtime.o", stdin=stubs)
        Path("link.cmake").write_text(f'set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "{SWELL} cc --strict")')
        flags = f'-nogpuinc -nogpulib -fhip-new-launch-api -no-hip-rt {driver} "-I{self.folder}/include"'
        settings = {
            "CMAKE_CXX_COMPILER": "clang++-22",
            "CMAKE_CXX_COMPILER_WORKS": "ON",
            "CMAKE_CXX_COMPILER_LAUNCHER": f"{SWELL};cc;--strict",
            "CMAKE_PROJECT_INCLUDE": self.folder / "link.cmake",
            "CMAKE_BUILD_TYPE": "RelWithDebInfo",
            "CMAKE_CXX_FLAGS": f"{flags} -Wno-unused-command-line-argument",
            "CMAKE_CXX_STANDARD_LIBRARIES": "../runtime.o",
            "CMAKE_NINJA_FORCE_RESPONSE_FILE": "ON",
            "SEPARATE": separate,
            "CHIPS": ";".join(chips),
        }
        execute(
            "cmake", "-S", PROJECT, "-B", "build", "-GNinja", *(f"-D{key}={value}" for key, value in settings.items())
        )
        built = subprocess.run(["ninja", "-C", "build", "-j1"], capture_output=True, text=True)
        self.assertEqual(built.returncode, 0, built.stdout)
        execute("build/shapes")
        self.assertFalse(is_by_llvm("build/shapes"))
        for chip in chips:
            self.assertEqual(results("build/shapes", "squares", chip), [0, 1, 4, 9])
            self.assertEqual(results("build/shapes", "rectangles", chip), [0, 10, 20, 30])
        self.assertIn(b"area.h", execute("ninja", "-C", "build", "-t", "deps"))
        self.assertRegex(execute(SWELL, "disasm", "build/shapes", f"-mcpu={chips[0]}").decode(), r"squares\.hip:3")

    def test_project(self):
        self.build_project("OFF", "--no-offload-new-driver", ["gfx942", "gfx1100"])
        self.assertRegex(execute(SWELL, "info", "build/shapes", "-mcpu=gfx1100").decode(), "(?s)squares.*rectangles")
        with self.assertRaisesRegex(Failure, "holds code for gfx1100, gfx942; choose"):
            execute(SWELL, "info", "build/shapes")

    def test_project_with_relocatable_device_code(self):
        self.build_project("ON", "--no-offload-new-driver", ["gfx942", "gfx1100"])

    def test_project_with_relocatable_device_code_and_the_new_driver(self):
        self.build_project("ON", "--offload-new-driver", ["gfx942"])

    def test_new_driver_with_features(self):
        command = self.hip("--offload-new-driver")
        command[command.index("--offload-arch=gfx942")] += ":xnack-"
        self.assertEqual(self.cc("--strict", *command), (0, ""))
        self.assertFalse(is_by_llvm("k.o"))
        self.assertEqual(results("k.o", "k"), [5] * 4)
        self.assertIn(b"gfx942:xnack-", execute(SWELL, "info", "k.o"))

    def test_compressed_bundle(self):
        self.assertEqual(self.cc("--strict", *self.hip("--offload-compress")), (0, ""))
        self.assertIn(b"CCOB", Path("k.o").read_bytes())
        self.assertEqual(results("k.o", "k"), [5] * 4)

    def test_what_swell_refuses_goes_to_llvm_with_one_warning(self):
        Path("k.hip").write_text(REFUSED)
        status, said = self.cc(*self.hip("--offload-arch=gfx1100"))
        self.assertEqual((status, said.count("\n"), said.count("swell: warning: LLVM compiles")), (0, 1, 1), said)
        self.assertTrue(is_by_llvm("k.o"))
        self.assertEqual(results("k.o", "k", "gfx1100"), [5] * 4)
        Path("k.o").unlink()
        status, said = self.cc("--strict", *self.hip())
        self.assertEqual((status != 0, Path("k.o").exists(), "without --strict" in said), (True, False, True), said)

    def test_opencl_object(self):
        Path("k.cl").write_text("kernel void k(global int* out) { out[__builtin_amdgcn_workitem_id_x()] = 8; }")
        command = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", "k.cl"]
        for more in (["-c", "-o", "k.out"], ["-o", "k.out"]):
            self.assertEqual(self.cc("--strict", *command, *more), (0, ""))
            self.assertNotIn(b"clang version", Path("k.out").read_bytes())
            self.assertEqual(results("k.out", "k"), [8] * 4)

    def test_other_commands_pass_through(self):
        Path("plain.c").write_text("int main(void) { return 3; }")
        self.assertEqual(self.cc("clang-22", "plain.c", "-o", "plain"), (0, ""))
        self.assertEqual(self.cc("./plain"), (3, ""))
        self.assertEqual(self.cc("sh", "-c", "echo once >> log"), (0, ""))
        self.assertEqual(Path("log").read_text(), "once\n")
        status, said = self.cc(*self.hip("-DVALUE=;;(", "-w"))
        self.assertEqual((status, "k.hip:2" in said), (1, True))

    def test_ccache_in_front(self):
        for _ in range(2):
            Path("k.o").unlink(missing_ok=True)
            self.assertEqual(self.cc(*self.hip(), before=["ccache"]), (0, ""))
            self.assertFalse(is_by_llvm("k.o"))
        counts = execute("ccache", "-d", "cache", "--print-stats").decode()
        self.assertRegex(counts, r"(direct|preprocessed)_cache_hit\t1")


if __name__ == "__main__":
    unittest.main()
