"""Swell works once installed outside the checkout: by CMake, from the .deb, from the wheel, and by pip from git.

The last builds everything again, so it runs only if SWELL_TEST_PIP_FROM_GIT is set.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SWELL

ROOT, BUILD = Path(__file__).resolve().parents[2], Path(SWELL).parent
README_EXAMPLE = """
swell compile examples/matmul/matmul.cl -mcpu=gfx942 -o matmul.co
swell run matmul.co examples/matmul/launch.json --cycles 2>&1
"""
PYTHON_EXAMPLE = """
import numpy as np, swell
a, b, c = np.load("examples/matmul/a.npy"), np.load("examples/matmul/b.npy"), np.zeros((128, 128), "f4")
swell.run(open("matmul.co", "rb").read(), "matmul", [128, a, b, c], grid=(2, 2), block=(16, 16))
print((c == a @ b).all(), swell._library.library_path())
"""
BUILD_TOOLS = ("wheel", "scikit-build-core", "pip")
PIP_INSTALL = "venv/bin/python -m pip install -q --no-index"


class Installed(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        shutil.copytree(ROOT / "examples", self.folder / "examples")

    def shell(self, script, **variables):
        clean = {name: value for name, value in os.environ.items() if not name.startswith(("SWELL", "PYTHONPATH"))}
        command = ["bash", "-euc", script]
        done = subprocess.run(command, cwd=self.folder, env=clean | variables, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr[-3000:])
        return done.stdout

    def check_program(self, prefix):
        printed = self.shell(README_EXAMPLE, PATH=f"{self.folder}/{prefix}/bin:/usr/bin:/bin")
        self.assertIn("1 of 1 array as expected", printed)
        self.assertIn(".TH SWELL 1", (self.folder / prefix / "share/man/man1/swell.1").read_text())
        self.shell(f"source {prefix}/share/bash-completion/completions/swell; complete -p swell")

    def check_python(self, python, **variables):
        self.assertIn(f"True {self.folder}/", self.shell(f"{python} -c '{PYTHON_EXAMPLE}'", **variables))

    def check_c_program(self, prefix):
        configure = f"cmake -S examples/c -B c -DCMAKE_PREFIX_PATH=$PWD/{prefix}"
        self.assertIn("63 squared is 3969", self.shell(f"{configure}; cmake --build c; c/squares"))
        flags = "$(pkg-config --cflags --libs swell)"
        libraries = str(next((self.folder / prefix).rglob("pkgconfig")).parent)
        variables = {"PKG_CONFIG_PATH": f"{libraries}/pkgconfig", "LD_LIBRARY_PATH": libraries}
        self.assertIn("3969", self.shell(f"cc examples/c/squares.c {flags} -o squares; ./squares", **variables))

    def check_pip(self, what):
        self.shell(f"{sys.executable} -m venv --system-site-packages --without-pip venv; {PIP_INSTALL} {what}")
        self.check_program("venv")
        self.check_python("venv/bin/python")
        self.shell(f"{sys.executable} -c 'import ctypes; ctypes.CDLL(\"venv/lib/swell/libswell-triton.so\")'")
        hooked = "venv/bin/python -c 'import sys; print(\"swell_triton_hook\" in sys.modules)'"
        self.assertEqual(self.shell(f"{hooked}; SWELL_TRITON=1 {hooked}"), "False\nTrue\n")

    def test_cmake_install(self):
        self.shell(f"cmake --install {BUILD} --prefix prefix")
        self.check_program("prefix")
        self.check_c_program("prefix")

    def test_deb(self):
        self.shell(f"cpack --config {BUILD}/CPackConfig.cmake -B deb; dpkg-deb -x deb/swell_*.deb root")
        self.assertIn("libc6", self.shell("dpkg-deb -f deb/swell_*.deb Depends"))
        self.check_program("root/usr")
        self.check_c_program("root/usr")
        self.check_python(sys.executable, PYTHONPATH="root/usr/lib/python3/dist-packages")

    def build_wheel(self, what):
        found = subprocess.run([ROOT / "scripts/conda-environment", *BUILD_TOOLS], stdout=subprocess.PIPE, text=True)
        if found.returncode == 77:
            self.skipTest("scikit-build-core comes from conda-forge")
        self.shell(
            f"{found.stdout.strip()}/bin/python -m pip wheel -q --no-index --no-deps --no-build-isolation {what}"
        )

    def test_wheel(self):
        # To save building again, it borrows the build folder, whose settings are then put back.
        cache = BUILD / "CMakeCache.txt"
        settings = cache.read_text()
        self.addCleanup(self.shell, f"cmake {BUILD}")
        self.addCleanup(cache.write_text, settings)
        kind = re.search("^CMAKE_BUILD_TYPE:STRING=(.*)", settings, re.M)[1]
        kept = re.findall(r"^(SWELL_\w+|CMAKE_CXX_FLAGS\w*|CMAKE_COMPILE_WARNING_AS_ERROR):\w+=(.+)", settings, re.M)
        defines = " ".join(f"-C {shlex.quote(f'cmake.define.{name}={value}')}" for name, value in kept)
        self.build_wheel(f"-C build-dir={BUILD} -C cmake.build-type={kind} {defines} {ROOT}")
        self.check_pip("swell-*.whl")

    @unittest.skipUnless(os.environ.get("SWELL_TEST_PIP_FROM_GIT"), "builds everything again")
    def test_pip_from_git(self):
        self.build_wheel(f"git+file://{ROOT}")
        self.check_pip("swell-*.whl")


if __name__ == "__main__":
    unittest.main()
