#!/usr/bin/python3
"""Times four OpenCL kernels on the simulator, plain and with --sanitize, and on Oclgrind with its like checks.

The figures are CPU times of whole commands on one thread. Swell's are of `swell run` on a code object, and Oclgrind's
are less what it takes for a trivial launch, so that neither counts compiling. The last table shows how memory grows.
The program under test is $SWELL, by default build/swell.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
import casekit  # noqa: E402
import oclgrind  # noqa: E402
from corpus.recipe import Launch, launch, output, write_launches  # noqa: E402
from simulator_speed import SOURCE as PRODUCT  # noqa: E402

SOURCE = (
    PRODUCT
    + """
kernel void tiled_product(int n, global const float* a, global const float* b, global float* c) {
  local float rows[16][16], columns[16][16];
  const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    rows[y][x] = a[row * n + first + x];
    columns[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += rows[y][k] * columns[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void sums(global const int* in, global int* out) {
  local int part[256];
  const int t = get_local_id(0);
  part[t] = in[get_global_id(0)];
  for (int step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < step) part[t] += part[t + step];
  }
  if (t == 0) out[get_group_id(0)] = part[0];
}

kernel void histogram(int count, int passes, global const int* in, global int* out) {
  local int bins[256];
  const int t = get_local_id(0);
  bins[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int pass = 0; pass < passes; ++pass)
    for (int at = get_global_id(0); at < count; at += get_global_size(0)) atomic_inc(bins + in[at]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out + t, bins[t]);
}
"""
)
RANDOM = np.random.default_rng(1)
MODES: list[list[str]] = [[], ["--sanitize"]]
ROUNDS = 9


def histogram(count: int, passes: int) -> Launch:
    values = RANDOM.integers(0, 256, count, "i4")
    counts = (passes * np.bincount(values, minlength=256)).astype("i4")
    return launch("histogram", [64], [256], count, passes, values, output(counts, np.zeros_like(counts)))


def launches(size: int) -> list[Launch]:
    a, b = RANDOM.integers(-8, 9, (2, size, size)).astype("f4")
    values = RANDOM.integers(0, 256, (8 * size, 256), "i4")
    return [
        *(launch(name, [size // 16] * 2, [16, 16], size, a, b, output(a @ b)) for name in ("product", "tiled_product")),
        launch("sums", [len(values)], [256], values, output(values.sum(1, "i4"))),
        histogram(values.size, 4),
    ]


def run_on_swell(folder: Path, chip: str, each: Launch) -> list[casekit.Usage]:
    """The best plain run and the best sanitized one. They take turns, so that a machine's slow spell meets both."""
    commands: list[list[str | Path]] = []
    for flags in MODES:
        code = folder / f"{chip}{''.join(flags)}.co"
        casekit.execute(casekit.SWELL, "compile", folder / "source.cl", f"-mcpu={chip}", *flags, "-o", code)
        commands.append([casekit.SWELL, "run", code, folder / "launch.json", "-j1", *flags])
    write_launches([each], folder)
    rounds = [[casekit.execute(*command) for command in commands] for _ in range(ROUNDS)]
    return [min(usages, key=lambda usage: usage.cpu_s) for usages in zip(*rounds, strict=True)]


def time_oclgrind(folder: Path, each: Launch) -> float:
    def seconds(timed: Launch) -> float:
        command = oclgrind.command(folder / "source.cl", [], timed)
        return casekit.execute(*command, "--data-races", "--uninitialized").cpu_s

    return seconds(each) - seconds(histogram(256, 1) | {"grid": [1]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=256, help="the side of the matrices, a multiple of 16")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch)).joinpath("source.cl").write_text(SOURCE)
        print("| kernel | chip | plain, s | sanitized, s | cost | Oclgrind, s | times faster |\n" + "| --- " * 7 + "|")
        for each in launches(options.size):
            theirs = time_oclgrind(folder, each)
            for chip in ("gfx942", "gfx1100"):
                plain, ours = (usage.cpu_s for usage in run_on_swell(folder, chip, each))
                figures = f"{plain:.3f} | {ours:.3f} | {ours / plain:.1f} | {theirs:.1f} | {theirs / ours:.0f}"
                print(f"| `{each['kernel']}` | {chip} | {figures} |", flush=True)

        print("\n| histogram of, MiB | passes | the sanitizer's memory, MiB |\n" + "| --- " * 3 + "|")
        for mebibytes, passes in ((1, 1), (1, 16), (16, 1)):
            each = histogram(mebibytes << 18, passes)
            plain, ours = (usage.peak_mib for usage in run_on_swell(folder, "gfx942", each))
            print(f"| {mebibytes} | {passes} | {ours - plain:.0f} |")


if __name__ == "__main__":
    main()
