"""Takes matmul.cl through clang and Swell, checks it on the simulator against NumPy, and times Swell beside llc.

Usage: demo.py SWELL FOLDER
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

SIZE = 128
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


def write_launch(folder: Path) -> Path:
    # Small whole numbers, so that every sum is exact.
    a, b = np.random.default_rng(1).integers(-8, 9, (2, SIZE, SIZE)).astype("f4")
    for name, matrix in (("a", a), ("b", b), ("c.want", a @ b)):
        np.save(folder / f"{name}.npy", matrix)
    product = {"type": "f32", "count": SIZE * SIZE, "save": "c.npy", "expect": "c.want.npy"}
    arguments = [{"type": "i32", "value": SIZE}, {"buffer": "a.npy"}, {"buffer": "b.npy"}, product]
    launch = {"kernel": "matmul", "grid": [SIZE // 64, SIZE // 64], "block": [16, 16], "args": arguments}
    (folder / "launch.json").write_text(json.dumps(launch, indent=2))
    return folder / "launch.json"


def main(swell: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source, module, code = Path(__file__).with_name("matmul.cl"), folder / "matmul.bc", folder / "matmul.co"
    machine = ["--target=amdgcn-amd-amdhsa", f"-mcpu={CHIP}", "-nogpulib"]
    run("clang-22", *machine, "-O3", "-emit-llvm", "-c", source, "-o", module)
    run(swell, "compile", module, f"-mcpu={CHIP}", "-o", code)
    run(swell, "run", code, write_launch(folder), "--out", folder)

    got, want = np.load(folder / "c.npy").ravel(), np.load(folder / "c.want.npy").ravel()
    print(f"\n{int((got == want).sum())} of {want.size} elements equal NumPy's product; the first are {got[:4]}")
    ours = least_milliseconds(swell, "compile", module, f"-mcpu={CHIP}", "-o", code)
    theirs = least_milliseconds("llc-22", module, f"-mcpu={CHIP}", "-O3", "-filetype=obj", "-o", folder / "llc.o")
    print(f"Compile time with start-up: Swell {ours:.1f} ms, llc -O3 {theirs:.1f} ms ({theirs / ours:.0f} times)")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
