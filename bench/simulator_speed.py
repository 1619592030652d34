"""Times a 256 x 256 x 256 OpenCL matrix product on Swell's simulator and on Oclgrind, each on one thread.

The figures are CPU times of whole commands, compilation from source included. Both results are checked.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

sys.dont_write_bytecode = True
import casekit  # noqa: E402

SIZE = 256
CHIPS = ("gfx942", "gfx1100")
# One of Swell's runs is so short that it would show the machine's mood of the moment.
RUNS_ON_EACH_SIDE = 10
SOURCE = """
kernel void product(int n, global const float* a, global const float* b, global float* c) {
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
"""


def timed(folder: Path, *command: str) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def time_swell(folder: Path, a: np.ndarray, b: np.ndarray, chip: str) -> float:
    for name, matrix in (("a", a), ("b", b), ("c", a @ b)):
        np.save(folder / f"{name}.npy", matrix)
    product = {"type": "f32", "count": SIZE * SIZE, "expect": "c.npy"}
    arguments = [{"type": "i32", "value": SIZE}, {"buffer": "a.npy"}, {"buffer": "b.npy"}, product]
    launch = {"kernel": "product", "grid": [SIZE // 16] * 2, "block": [16, 16], "args": arguments}
    (folder / "launch.json").write_text(json.dumps(launch))
    return timed(
        folder, str(Path(casekit.SWELL).resolve()), "run", "product.cl", "launch.json", f"-mcpu={chip}", "-j1"
    )[0]


def time_oclgrind(folder: Path, a: np.ndarray, b: np.ndarray) -> float:
    inputs = [f"<size={matrix.nbytes}> {' '.join(map(str, matrix.ravel()))}" for matrix in (a, b)]
    lines = ["product.cl", "product", f"{SIZE} {SIZE} 1", "16 16 1", f"<size=4> {SIZE}", *inputs]
    (folder / "product.sim").write_text("\n".join([*lines, f"<size={a.nbytes} fill=0 dump>", ""]))
    seconds, printed = timed(folder, "oclgrind-kernel", "--num-threads", "1", "product.sim")
    np.testing.assert_array_equal(np.array(re.findall(r"c\[\d+\] = (\S+)", printed), "f4"), (a @ b).ravel())
    return seconds


def main() -> None:
    a, b = np.random.default_rng(1).integers(-8, 9, (2, SIZE, SIZE)).astype("f4")
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "product.cl").write_text(SOURCE)
        runs = [(chip, time_swell(Path(scratch), a, b, chip)) for chip in CHIPS * RUNS_ON_EACH_SIDE]
        theirs = time_oclgrind(Path(scratch), a, b)
        runs += [(chip, time_swell(Path(scratch), a, b, chip)) for chip in CHIPS * RUNS_ON_EACH_SIDE]
        for chip in CHIPS:
            ours = fmean(seconds for each, seconds in runs if each == chip)
            print(f"{chip}: Oclgrind {theirs:.1f} s, Swell's simulator {ours:.2f} s, {theirs / ours:.0f} times faster")


if __name__ == "__main__":
    main()
