"""Takes matmul.cl through clang and Swell, checks it on the simulator against NumPy, and times Swell beside llc.

Usage: demo.py SWELL FOLDER
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
CHIP = "gfx942"


def run(*command: object) -> None:
    words = [str(word) for word in command]
    print("$", *words, flush=True)
    subprocess.run(words, check=True)


def least_milliseconds(*command: object) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True)
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main(swell: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source, module, code = HERE / "matmul.cl", folder / "matmul.bc", folder / "matmul.co"
    machine = ["--target=amdgcn-amd-amdhsa", f"-mcpu={CHIP}", "-nogpulib"]
    # Without this, clang leaves a callable copy of the kernel, whose use of LDS llc warns of.
    only_kernels = ["-mllvm", "-amdgpu-internalize-symbols"]
    run("clang-22", *machine, *only_kernels, "-O3", "-emit-llvm", "-c", source, "-o", module)
    run(swell, "compile", module, f"-mcpu={CHIP}", "-o", code)
    run(swell, "run", code, HERE / "launch.json", "--out", folder)

    got, want = np.load(folder / "c.npy").ravel(), np.load(HERE / "c.want.npy").ravel()
    print(f"\n{int((got == want).sum())} of {want.size} elements equal NumPy's product; the first are {got[:4]}")
    ours = least_milliseconds(swell, "compile", module, f"-mcpu={CHIP}", "-o", code)
    theirs = least_milliseconds("llc-22", module, f"-mcpu={CHIP}", "-O3", "-filetype=obj", "-o", folder / "llc.o")
    print(f"Compile time with start-up: Swell {ours:.1f} ms, llc -O3 {theirs:.1f} ms ({theirs / ours:.0f} times)")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
